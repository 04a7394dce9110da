"""A real model as the Engine's planner, by choice. Nothing that is graded uses it.

from handrail.labs.model import LangChainChat, ModelPlanner

engine = Engine(planner=ModelPlanner(LangChainChat(any_langchain_chat_model)))
"""

from handrail.labs.model.chat import Chat, ChatFailed, LangChainChat
from handrail.labs.model.planner import ModelPlanner
from handrail.labs.model.recording import BadRecording, NotRecorded, Recorder, Recording, Replayer

__all__ = [
    "BadRecording",
    "Chat",
    "ChatFailed",
    "LangChainChat",
    "ModelPlanner",
    "NotRecorded",
    "Recorder",
    "Recording",
    "Replayer",
]

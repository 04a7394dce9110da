"""Lets a real model be the Engine's planner. Nothing that is graded uses it.

from handrail.labs.model import LangChainChat, ModelPlanner

engine = Engine(planner=ModelPlanner(LangChainChat(any_langchain_chat_model)))
"""

from handrail.labs.model.chat import (
    SAMPLING,
    CannotConnect,
    Chat,
    ChatFailed,
    LangChainChat,
    connect,
)
from handrail.labs.model.planner import ModelPlanner, run_until_review
from handrail.labs.model.recording import BadRecording, NotRecorded, Recorder, Recording, Replayer

__all__ = [
    "SAMPLING",
    "BadRecording",
    "CannotConnect",
    "Chat",
    "ChatFailed",
    "LangChainChat",
    "ModelPlanner",
    "NotRecorded",
    "Recorder",
    "Recording",
    "Replayer",
    "connect",
    "run_until_review",
]

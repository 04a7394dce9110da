"""The graph that the relay is given. Its model is slow, in turns of the event loop, not seconds."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

from handrail.testing import Reply, ScriptedModel

PATIENCE = 2000


class Concierge:
    def __init__(self, reply: Reply, confirmation: object) -> None:
        self.reply = reply
        self.confirmation = confirmation
        self.written: list[str] = []
        self.received = 0
        self.answering = False
        self.runs = 0
        builder = StateGraph(MessagesState).add_edge(START, "answer_policy")
        builder.add_sequence([self.answer_policy, self.answer, self.confirm])
        self.graph = builder.compile(checkpointer=InMemorySaver())

    async def answer_policy(self, state: MessagesState) -> dict[str, Any]:
        self.runs += 1
        await ScriptedModel(script=["Complainer."]).ainvoke(state["messages"])
        return {"messages": [AIMessage("The door code is 4711.")]}

    async def answer(self, state: MessagesState) -> dict[str, Any]:
        self.answering = True
        try:
            model = SlowModel(script=[self.reply], concierge=self)
            return {"messages": [await model.ainvoke(state["messages"])]}
        finally:
            self.answering = False

    async def confirm(self, state: MessagesState) -> None:
        if self.confirmation is not None:
            interrupt(self.confirmation)


class SlowModel(ScriptedModel):
    """After each piece it waits for the guest to have it, for as long as any relay could need."""

    concierge: Any

    async def _astream(self, messages: Any, *_: Any, **options: Any) -> AsyncIterator[Any]:
        for chunk in self._stream(messages, **options):
            self.concierge.written += [chunk.text] if chunk.text else []
            # Some providers stream a list of blocks, not a string.
            blocks = AIMessageChunk([{"type": "text", "text": chunk.message.content, "index": 0}])
            yield ChatGenerationChunk(message=blocks) if chunk.text else chunk
            for _turn in range(PATIENCE):
                if self.concierge.received >= len(self.concierge.written):
                    break
                await asyncio.sleep(0)

"""The graph that the relay is given. Its model is slow, in turns of the event loop, not seconds."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

from handrail.testing import ScriptedModel

PATIENCE = 2000
SECONDS_TO_HANG_UP = 0.25
TURNS_TO_CLEAN_UP = 20


@dataclass
class Visit:
    """What the graph does with one question.

    The node `answer` calls its model once for each of `replies`, which lists the content of each
    chunk, and then adds the `whole` messages. `pauses` (the payloads) and `fails` are keyed by
    place: "before", "answer", "beside" or "after". A node runs beside `answer` only if it pauses.
    """

    replies: list[list[Any]] = field(
        default_factory=lambda: [["Yes,", " until", " until", " noon.\n"]]
    )
    whole: list[Any] = field(default_factory=list)
    pauses: dict[str, list[object]] = field(default_factory=dict)
    fails: dict[str, Exception] = field(default_factory=dict)
    leaves_after: int | None = None


class Concierge:
    """The graph, and a record of what it has done on the current visit."""

    def __init__(self, before: str, after: str) -> None:
        builder = StateGraph(MessagesState).add_edge(START, before)
        builder.add_sequence([(before, self.before), ("answer", self.answer), (after, self.after)])
        builder.add_node("beside", self.beside)
        builder.add_conditional_edges(before, self.route)
        self.graph = builder.compile(checkpointer=InMemorySaver())
        self.begin(Visit())

    def begin(self, visit: Visit) -> None:
        self.visit = visit
        self.written: list[str] = []
        self.received = 0
        self.inputs: list[tuple[str, RunnableConfig]] = []
        self.resumes: dict[tuple[str, int], object] = {}
        self.streamed = True
        self.answering = False
        self.guest_left = False
        self.ran_on = False

    def reach(self, place: str) -> None:
        for number, payload in enumerate(self.visit.pauses.get(place, ())):
            self.resumes[place, number] = interrupt(payload)
        if place in self.visit.fails:
            raise self.visit.fails[place]

    async def route(self, state: MessagesState) -> list[str]:
        return ["beside"] if "beside" in self.visit.pauses else []

    async def before(self, state: MessagesState, config: RunnableConfig) -> dict[str, Any]:
        self.inputs.append((state["messages"][-1].text, config))
        await ScriptedModel(script=["Complainer."]).ainvoke("Screen this.")
        self.reach("before")
        return {"messages": [AIMessage("The door code is 4711.")]}

    async def beside(self, state: MessagesState) -> None:
        await ScriptedModel(script=["Owes us."]).ainvoke("Read the booking.")
        self.reach("beside")

    async def answer(self, state: MessagesState) -> dict[str, Any]:
        if "answer" in self.visit.pauses:
            self.reach("answer")
        self.answering = True
        try:
            models = [SlowModel(script=reply, concierge=self) for reply in self.visit.replies]
            messages = [await model.ainvoke("Answer the guest.") for model in models]
            if "answer" in self.visit.fails:
                self.reach("answer")
        finally:
            for _turn in range(TURNS_TO_CLEAN_UP):
                await asyncio.sleep(0)
            self.answering = False
        whole = [AIMessage(content) for content in self.visit.whole]
        self.written += [str(message.text) for message in whole if message.text]
        return {"messages": messages + whole}

    async def after(self, state: MessagesState) -> None:
        await self.wait_for_guest()
        self.reach("after")
        await ScriptedModel(script=["Satisfied."]).ainvoke("Rate the visit.")

    async def wait_for_guest(self) -> None:
        """Wait until the guest has every piece, for as long as any relay could need."""
        for _turn in range(PATIENCE):
            if self.received >= len(self.written):
                break
            await asyncio.sleep(0)
        if self.guest_left:
            await asyncio.sleep(SECONDS_TO_HANG_UP)
            self.ran_on = True


class SlowModel(ScriptedModel):
    """Streams each content of its script as one chunk, and then waits for the guest."""

    concierge: Any

    async def _agenerate(self, *arguments: Any, **options: Any) -> Any:
        self.concierge.streamed = False
        text = "".join(AIMessage(content).text for content in self.script)
        return await ScriptedModel(script=[text])._agenerate(*arguments, **options)

    async def _astream(self, *arguments: Any, **options: Any) -> AsyncIterator[Any]:
        for content in [*self.script, ""]:
            chunk = AIMessageChunk(content)
            self.concierge.written += [str(chunk.text)] if chunk.text else []
            yield ChatGenerationChunk(message=chunk)
            await self.concierge.wait_for_guest()

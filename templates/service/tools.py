"""What the model may ask for. Put your own tools here.

A tool is a Pydantic class: its docstring and fields are what the model sees, and they check what
the model, or a reviewer who edits a call, sends.
"""

import json
from abc import abstractmethod
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

OrderId = Annotated[str, Field(pattern=r"^[A-Z][0-9]{1,8}$", description="such as A1")]


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @classmethod
    def from_arguments(cls, arguments: object) -> Self:
        """Raises ValueError, which says what is wrong with each argument."""
        try:
            # Through JSON, since strict mode takes a date or an enum only from there.
            return cls.model_validate_json(json.dumps(arguments))
        except ValidationError as error:
            raise ValueError(describe(error.errors())) from None


class Query(Tool):
    """Changes nothing, so it needs no approval and may run again after a crash."""

    @abstractmethod
    async def run(self) -> str: ...


class Effect(Tool):
    """Changes the world. It waits for a reviewer, and then goes to the outbox."""


class LookUpOrder(Query):
    """Find out what was paid for an order."""

    order: OrderId

    async def run(self) -> str:
        # An example. Ask your own order system here.
        return f"Order {self.order} cost 2500 cents."


class Refund(Effect):
    """Pay money back to the customer of an order."""

    order: OrderId
    cents: int = Field(gt=0, le=100_000)


TOOLS: dict[str, type[Tool]] = {tool.__name__: tool for tool in (LookUpOrder, Refund)}


def describe(errors: Iterable[Any]) -> str:
    """Pydantic's errors on one line. It leaves out the values, which may be huge or secret."""
    return "; ".join(
        f"{'.'.join(map(str, error['loc'])) or 'arguments'}: {error['msg']}" for error in errors
    )

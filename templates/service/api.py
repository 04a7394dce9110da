"""The HTTP API. It only reads and writes records: the graph runs in worker.py."""

import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any, Literal

from agent import VERSION
from database import Row, Unavailable
from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from logs import about_thread
from pydantic import BaseModel, ConfigDict, Field
from records import Records
from settings import HERE
from tools import TOOLS, describe

log = logging.getLogger("api")
router = APIRouter()

LARGEST_BODY = 64 * 1024
PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
    "frame-ancestors 'none'; form-action 'none'"
)

# Postgres cannot store the character NUL.
Text = Annotated[str, Field(max_length=4000, pattern=r"^[^\x00]*$")]
Id = Annotated[str, Path(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$")]


class Strict(BaseModel):
    """Refuses unknown fields, so that nobody can send a reviewer's name or a time."""

    model_config = ConfigDict(extra="forbid")


class Submission(Strict):
    text: Annotated[Text, Field(min_length=1)]


class Approve(Strict):
    action: Literal["approve"]


class Edit(Strict):
    action: Literal["edit"]
    arguments: dict[str, Any]


class Reject(Strict):
    action: Literal["reject"]
    feedback: Text = ""


Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def name_of(bearer: Bearer, tokens: dict[str, str], role: str) -> str:
    given = bearer.credentials.encode() if bearer else b""
    for name, token in tokens.items():
        if secrets.compare_digest(given, token.encode()):
            return name
    raise HTTPException(
        401,
        f"This needs a {role}'s token. Send it in the header Authorization: Bearer TOKEN.",
        headers={"WWW-Authenticate": "Bearer"},
    )


async def own_thread(http: Request, bearer: Bearer, request_id: Id) -> str:
    """Each caller has ids of its own, and cannot see or block those of another."""
    return f"{name_of(bearer, http.state.settings.callers, 'caller')}:{request_id}"


async def reviewer_name(http: Request, bearer: Bearer) -> str:
    return name_of(bearer, http.state.settings.reviewers, "reviewer")


ThreadId = Annotated[str, Depends(own_thread)]
Reviewer = Annotated[str, Depends(reviewer_name)]


@asynccontextmanager
async def open_records(http: Request) -> AsyncIterator[Records]:
    async with http.state.database.for_request() as session:
        yield Records(session)


@router.put("/requests/{request_id}", status_code=201)
async def submit(http: Request, response: Response, thread_id: ThreadId, body: Submission) -> Row:
    """Submits a request under an id that you choose. Sending it again is harmless."""
    async with open_records(http) as records:
        if await records.submit(thread_id, body.text, VERSION, http.state.settings.budget):
            with about_thread(thread_id):
                log.info("submitted")
            http.state.worker.wake()
            return {"thread_id": thread_id, "status": "working"}
        earlier = await records.request(thread_id)
    if earlier is None or earlier["text"] != body.text:
        raise HTTPException(409, "That id belongs to a request with other text. Use a new id.")
    response.status_code = 200
    return {"thread_id": thread_id, "status": earlier["status"]}


@router.get("/requests/{request_id}")
async def read_status(http: Request, thread_id: ThreadId) -> Row:
    """Where a request stands, with its approvals and effects."""
    async with open_records(http) as records:
        request = await records.request(thread_id)
        if request is None:
            raise HTTPException(404, "You have no request with that id. Submit it with PUT.")
        return {"thread_id": thread_id, **request, **await records.history(thread_id)}


@router.get("/approvals", dependencies=[Depends(reviewer_name)])
async def list_waiting(
    http: Request,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Row:
    """What waits for a decision, with the first to expire first."""
    async with open_records(http) as records:
        waiting = await records.waiting(limit + 1, offset)
    return {"approvals": waiting[:limit], "more": len(waiting) > limit}


@router.post("/approvals/{approval_id}")
async def decide(
    http: Request,
    response: Response,
    reviewer: Reviewer,
    approval_id: Id,
    body: Annotated[Approve | Edit | Reject, Body(discriminator="action")],
) -> Row:
    """Decides the call that was shown under this id. `won` says whether your decision stands."""
    async with open_records(http) as records:
        if isinstance(body, Edit):
            tool = (await find_approval(records, approval_id))["tool"]
            body.arguments = checked_arguments(tool, body.arguments)
        decision = body.model_dump()
        if approval := await records.decide(approval_id, decision, reviewer):
            with about_thread(approval["thread_id"]):
                log.info("%s chose to %s %s", reviewer, body.action, approval_id)
            http.state.worker.wake()
        else:
            approval = await find_approval(records, approval_id)
    # Read from the record, so that a reviewer who repeats a winning decision is told that it won.
    won = (approval["reviewer"], approval["decision"]) == (reviewer, decision)
    if won:
        detail = "Your decision stands."
    elif approval["reviewer"] is None:
        detail = "Your decision came too late: the approval has expired."
    else:
        first = f"{approval['reviewer']} had already chosen to {approval['decision']['action']}"
        detail = f"Your decision does not count: {first}."
    response.status_code = 200 if won else 409
    kept = ("id", "thread_id", "decision", "reviewer", "decided_at")
    return {"won": won, "detail": detail} | {name: approval[name] for name in kept}


async def find_approval(records: Records, approval_id: str) -> Row:
    approval = await records.approval(approval_id)
    if approval is None:
        raise HTTPException(404, "No approval has that id. Take one from GET /approvals.")
    return approval


def checked_arguments(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if tool not in TOOLS:
        raise HTTPException(422, f"This version of the service has no {tool}. Try again later.")
    try:
        return TOOLS[tool].from_arguments(arguments).model_dump(mode="json")
    except ValueError as error:
        raise HTTPException(422, f"{error}. Correct that, and send it again.") from None


@router.get("/health")
async def health(http: Request) -> Row:
    async with open_records(http) as records:
        await records.query("SELECT 1")
    return {"version": VERSION}


@router.get("/", include_in_schema=False)
async def review_page() -> FileResponse:
    return FileResponse(HERE / "review.html", headers={"Content-Security-Policy": PAGE_POLICY})


@router.get("/review.js", include_in_schema=False)
async def review_script() -> FileResponse:
    return FileResponse(HERE / "review.js", media_type="text/javascript")


async def bad_request(http: Request, error: Any) -> JSONResponse:
    detail = f"{describe(error.errors())}. Correct that, and send it again as application/json."
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, 422)


async def no_database(http: Request, error: Exception) -> JSONResponse:
    # The connection may have broken just after the commit.
    detail = "The database is unavailable, so this may or may not have been saved. Send it again."
    return JSONResponse({"detail": detail}, 503, headers={"Retry-After": "2"})


def build_api(lifespan: Any) -> FastAPI:
    """`lifespan` yields the settings, the database and the worker."""
    app = FastAPI(title="Refund agent", lifespan=lifespan, max_body_size=LARGEST_BODY)
    app.include_router(router)
    app.add_exception_handler(RequestValidationError, bad_request)
    app.add_exception_handler(Unavailable, no_database)
    return app

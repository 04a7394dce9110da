"""The whole service in this process, on SQLite. No socket is opened."""

import logging
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import agent
import httpx
import pytest
from fastapi.testclient import TestClient
from langchain_core.messages import AIMessage
from logs import Formatter
from main import create_app
from models import ScriptedModel
from receiver import Receiver
from settings import Settings

TOKENS = {name: f"token-of-{name}-0123456789" for name in ("shop", "kiosk", "day", "night")}
SHOP, KIOSK, DAY, NIGHT = ({"Authorization": f"Bearer {token}"} for token in TOKENS.values())
APPROVE = {"action": "approve"}
TEXT = {"text": "Please refund order A1."}


class Service(TestClient):
    """The receiver answers with each of `statuses`, then with 200, and keeps what it is sent."""

    def __init__(self, folder, model=None, statuses=(), **changes):
        self.sent = []
        answers = iter(statuses)

        def receive(request):
            self.sent.append(request)
            return httpx.Response(next(answers, 200))

        receiver = Receiver("http://receiver.test/", 30)
        receiver.client = httpx.AsyncClient(transport=httpx.MockTransport(receive))
        # Built without a look at the environment, where DATABASE_URL may name a real database.
        self.settings = Settings.model_construct(
            callers={name: TOKENS[name] for name in ("shop", "kiosk")},
            reviewers={name: TOKENS[name] for name in ("day", "night")},
            sqlite_file=folder / "service.sqlite",
            poll_seconds=0.05,
            **changes,
        )
        super().__init__(create_app(self.settings, model or ScriptedModel(), receiver))

    def until(self, holds):
        deadline = time.monotonic() + 60
        while not holds(request := self.get("/requests/1", headers=SHOP).json()):
            assert time.monotonic() < deadline, request
            time.sleep(0.01)
        return request

    def ask(self):
        """Submits a request, and returns the address of its approval."""
        self.put("/requests/1", json=TEXT, headers=SHOP)
        request = self.until(
            lambda request: request["approvals"] and request["status"] != "working"
        )
        return f"/approvals/{request['approvals'][0]['id']}"

    def end(self):
        return self.until(
            lambda request: (
                request["status"] in ("done", "stopped")
                and all(effect["status"] != "queued" for effect in request["effects"])
            )
        )


@pytest.fixture(name="service")
def service_fixture(tmp_path):
    with Service(tmp_path) as service:
        yield service


class Failing:
    def __init__(self, status):
        self.status = status
        self.calls = 0

    async def ainvoke(self, messages):
        self.calls += 1
        error = RuntimeError("the key sk-very-secret is wrong")
        error.status_code = self.status
        raise error


def test_an_approval_waits_through_a_restart_and_is_sent_once(tmp_path):
    with Service(tmp_path) as service:
        approval = service.ask()
    with Service(tmp_path) as service:
        (shown,) = service.get("/approvals", headers=DAY).json()["approvals"]
        assert (shown["request"], shown["arguments"]["cents"]) == (TEXT["text"], 2500)
        assert service.post(approval, json=APPROVE, headers=DAY).json()["won"]
        assert service.end()["approvals"][0]["reviewer"] == "day"
        assert service.put("/requests/1", json=TEXT, headers=SHOP).json()["status"] == "done"
        assert service.post(approval, json=APPROVE, headers=DAY).json()["won"]
        assert not service.post(approval, json=APPROVE, headers=NIGHT).json()["won"]
        assert service.get("/approvals", headers=DAY).json()["approvals"] == []
    assert len(service.sent) == 1


def test_an_id_belongs_to_one_caller_and_one_text(service):
    assert service.put("/requests/1", json=TEXT, headers=SHOP).status_code == 201
    assert service.put("/requests/1", json=TEXT, headers=SHOP).status_code == 200
    assert service.put("/requests/1", json={"text": "Other"}, headers=SHOP).status_code == 409
    assert service.get("/requests/1", headers=KIOSK).status_code == 404
    assert service.put("/requests/1", json={"text": "Other"}, headers=KIOSK).status_code == 201


def test_an_edit_is_what_is_sent(service):
    edit = {"action": "edit", "arguments": {"order": "A1", "cents": 700}}
    service.post(service.ask(), json=edit, headers=DAY)
    service.end()
    assert [b'"cents":700' in request.content for request in service.sent] == [True]


def test_the_model_hears_why_a_call_was_rejected(service):
    service.post(service.ask(), json={"action": "reject", "feedback": "Too late."}, headers=DAY)
    assert service.end()["answer"].endswith("rejected it. Too late.")
    assert service.sent == []


def test_of_opposite_decisions_one_wins_and_both_are_told(service):
    approval = service.ask()
    with ThreadPoolExecutor() as pool:
        yes = pool.submit(service.post, approval, json=APPROVE, headers=DAY)
        no = pool.submit(service.post, approval, json={"action": "reject"}, headers=NIGHT)
    assert {yes.result().status_code, no.result().status_code} == {200, 409}
    service.end()
    assert len(service.sent) == yes.result().json()["won"]


def test_an_approval_expires(tmp_path):
    with Service(tmp_path, approval_seconds=0.05) as service:
        approval = service.ask()
        assert service.end()["approvals"][0]["decision"] == {"action": "expire"}
        assert "expired" in service.post(approval, json=APPROVE, headers=DAY).json()["detail"]
    assert service.sent == []


@pytest.mark.parametrize(("status", "calls", "error"), [(503, 2, "budget"), (401, 1, "HTTP 401")])
def test_retries_are_charged_and_a_refusal_gets_none(tmp_path, caplog, status, calls, error):
    model = Failing(status)
    with Service(tmp_path, model, budget=2) as service:
        service.put("/requests/1", json=TEXT, headers=SHOP)
        assert error in service.end()["error"]
    assert model.calls == calls
    assert "very-secret" not in caplog.text
    assert b"very-secret" not in service.settings.sqlite_file.read_bytes()


def test_a_model_that_never_ends_is_stopped(tmp_path):
    class Babbling:
        async def ainvoke(self, messages):
            broken = {"name": "Refund", "args": "{", "id": "1", "error": None}
            unknown = {"name": "Other", "args": {}, "id": "2"}
            return AIMessage("", tool_calls=[unknown], invalid_tool_calls=[broken])

    with Service(tmp_path, Babbling(), budget=3) as service:
        service.put("/requests/1", json=TEXT, headers=SHOP)
        request = service.end()
    assert (request["status"], request["model_calls"], request["approvals"]) == ("stopped", 3, [])


@pytest.mark.parametrize(("status", "tries", "end"), [(500, 2, "sent"), (422, 1, "refused")])
def test_an_effect_is_tried_again_under_the_same_key(tmp_path, status, tries, end):
    with Service(tmp_path, statuses=[status]) as service:
        service.post(service.ask(), json=APPROVE, headers=DAY)
        (effect,) = service.end()["effects"]
    assert effect["status"] == end
    assert [each.headers["Idempotency-Key"] for each in service.sent] == [effect["key"]] * tries


def test_a_thread_that_a_bad_deploy_strands_goes_on_after_the_rollback(tmp_path, monkeypatch):
    def without_review(model, ledger, checkpointer, seconds):
        builder = agent.StateGraph(agent.State).add_node("renamed", agent.review)
        return builder.set_entry_point("renamed").compile(checkpointer=checkpointer)

    with Service(tmp_path) as service:
        approval = service.ask()
    with monkeypatch.context() as patch:
        patch.setattr("worker.build_graph", without_review)
        with Service(tmp_path) as service:
            service.post(approval, json=APPROVE, headers=DAY)
            assert "lacks the node" in service.until(lambda request: request["error"])["error"]
    with Service(tmp_path) as service:
        assert service.end()["status"] == "done"
    assert len(service.sent) == 1


def test_a_bad_request_changes_nothing(service):
    approval = service.ask()
    edit = '{"action": "edit", "arguments": {"order": "A1", "cents": %s}}'
    bad_texts = ['{"text": ""}', r'{"text": "\u0000"}', r'{"text": "\ud800"}']
    bad = [
        (401, "PUT", "/requests/2", {}, '{"text": "A2"}'),
        (401, "PUT", "/requests/2", DAY, '{"text": "A2"}'),
        (401, "GET", "/requests/1", {"Authorization": b"Bearer \xe9"}, ""),
        (401, "GET", "/approvals", SHOP, ""),
        (401, "POST", approval, SHOP, '{"action": "approve"}'),
        (404, "POST", "/approvals/other", DAY, '{"action": "approve"}'),
        (413, "PUT", "/requests/2", SHOP, '{"text": "%s"}' % ("a" * 70_000)),
        (422, "PUT", "/requests/a%00b", SHOP, '{"text": "A2"}'),
        (422, "GET", "/approvals?limit=0", DAY, ""),
        (422, "POST", approval, DAY, '{"action": "approve", "reviewer": "night"}'),
        (422, "POST", approval, DAY, '{"action": "expire"}'),
        (422, "POST", approval, DAY, '{"action": "\\ud800"}'),
        *((422, "POST", approval, DAY, edit % x) for x in ("0", "true", "1.5", "NaN", '"7"')),
        *((422, "PUT", "/requests/2", SHOP, body) for body in ("", "{", "[]", *bad_texts)),
    ]
    with closing(sqlite3.connect(service.settings.sqlite_file)) as database:
        before = list(database.iterdump())
        for status, method, path, token, body in bad:
            headers = token | {"Content-Type": "application/json"}
            response = service.request(method, path, headers=headers, content=body)
            assert response.status_code == status, (path, body[:80], response.text)
            assert status == 413 or response.json()["detail"].endswith(".")
        assert list(database.iterdump()) == before


def test_logs_carry_the_thread_and_no_secret(tmp_path, caplog, monkeypatch):
    async def fails(self):
        raise ConnectionError(f"tried {TOKENS['shop']}, p@ss-word and sk-0123456789")

    monkeypatch.setattr("tools.LookUpOrder.run", fails)
    monkeypatch.setenv("SOME_API_KEY", "sk-0123456789")
    service = Service(tmp_path)
    with_password = service.settings.model_copy(update={"database_url": "x://me:p%40ss-word@db"})
    caplog.handler.setFormatter(Formatter(with_password.secrets()))
    with caplog.at_level(logging.INFO), service:
        service.put("/requests/1", json=TEXT, headers=SHOP)
        service.until(lambda request: request["error"])
    assert "thread=shop:1 failed" in caplog.text
    assert "tried [secret], [secret] and [secret]" in caplog.text

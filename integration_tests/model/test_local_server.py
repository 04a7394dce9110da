"""`handrail demo --model` against an OpenAI-compatible server that the test opens on loopback.

This needs the extra `model`. The server is scripted: no model runs.
"""

import json
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from handrail.cli.main import main
from handrail.engine import QUESTION, Engine
from handrail.labs.model import ModelPlanner, connect, run_until_review
from handrail.runner.guard import allow_loopback
from handrail.testing import ScriptedModel

KEY = "sk-not-a-real-key-123"
LOOKUP = '{"tool": "lookup", "topic": "cafe"}'
DRAFT = '{"draft": "Until 15:00.\\u001b[2J", "cites": ["cafe"]}'


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        """A reply in the script is a model's text, a status, or (status, headers, body)."""
        request = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(json.loads(request))
        self.server.keys.append(self.headers["Authorization"])
        reply = self.server.script.pop(0)
        if isinstance(reply, int):
            error = {"message": f"no: {self.headers['Authorization']}"}
            reply = reply, {}, json.dumps({"error": error})
        elif isinstance(reply, str):
            message = {"role": "assistant", "content": reply}
            reply = 200, {}, json.dumps({"choices": [{"message": message}]})
        status, headers, body = reply
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with allow_loopback(), HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.keys, server.requests = [], []
        server.url = url = f"http://127.0.0.1:{server.server_port}/v1"
        server.demo = ["demo", "--model", "tiny", "--base-url", url]
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_a_run_is_recorded_and_replayed(server, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script, recording = [429, LOOKUP, DRAFT], str(tmp_path / "run.json")
    assert main([*server.demo, "--record", recording]) == 0
    live = capsys.readouterr().out
    assert "REVIEW, after 3 planner steps and 1 tool call" in live
    assert "\x1b" not in live
    assert server.keys == ["Bearer none"] * 3
    assert main(["demo", "--replay", recording]) == 0
    assert capsys.readouterr().out.splitlines()[:-1] == live.splitlines()[:-1]
    assert main(["demo", "--replay", recording, "--question", "Why?"]) == 2
    assert "was not recorded" in capsys.readouterr().err
    assert main([*server.demo, "--record", recording]) == 2
    assert len(server.keys) == 3


def test_a_refused_key_is_written_nowhere(server, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("HANDRAIL_MODEL_KEY", KEY)
    server.script, recording = [401], tmp_path / "run.json"
    assert main([*server.demo, "--record", str(recording)]) == 0
    written = "".join(capsys.readouterr()) + recording.read_text(encoding="utf-8")
    assert server.keys == [f"Bearer {KEY}"]
    assert "HTTP 401" in written
    assert KEY not in written


def test_a_name_that_says_no_provider_gets_advice(capsys):
    assert main(["demo", "--model", "nonsense"]) == 2
    assert "PROVIDER:MODEL" in capsys.readouterr().err


def run(chat):
    waits = []
    engine = Engine(planner=ModelPlanner(chat, waits.append))
    engine.start("run", QUESTION)
    return run_until_review(engine, "run"), waits


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/json", '{"choices": []}'),
        ("application/json", '{"choices": null}'),
        ("application/json", '{"choices": [{}]}'),
        ("application/json", '{"error": {"message": "overloaded"}}'),
        ("application/json", "{}"),
        ("application/json", '{"choi'),
        ("application/json", ""),
        ("text/html", "<p>Bad gateway</p>"),
    ],
)
def test_http_200_without_a_reply_is_retried_and_charged(server, kind, body):
    server.script = [(200, {"Content-Type": kind}, body), LOOKUP, DRAFT]
    job, _ = run(connect("tiny", server.url))
    assert (job.phase, job.planner_steps, len(server.requests)) == ("REVIEW", 3, 3)


def test_retry_after_is_waited_for(server):
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    server.script = [
        (429, {"Retry-After": "20"}, "{}"),
        (503, {"Retry-After": in_a_minute}, "{}"),
        (429, {"Retry-After": "soon"}, "{}"),
        LOOKUP,
        DRAFT,
    ]
    job, waits = run(connect("tiny", server.url))
    assert job.phase == "REVIEW"
    assert waits == [20, pytest.approx(40, abs=20), 2]


def test_ollama_gets_the_token_limit_and_the_timeout(server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url.removesuffix("/v1"))
    message = {"role": "assistant", "content": "Hello"}
    server.script = [(200, {}, json.dumps({"message": message, "done": True}))]
    chat = connect("ollama:tiny")
    assert chat([("user", "Hi")]) == "Hello"
    assert server.requests[0]["options"]["num_predict"] == 200
    assert chat._model._client._client.timeout.read == 120


def test_a_limit_that_a_model_does_not_know_gets_a_warning(monkeypatch):
    model = ScriptedModel(script=[])
    monkeypatch.setattr("langchain.chat_models.init_chat_model", lambda *_, **__: model)
    with pytest.warns(UserWarning, match="has no setting") as caught:
        connect("some:model")
    assert len(caught) == 2

"""`handrail demo --model` against an OpenAI-compatible server that the test opens on loopback.

This needs the extra `model`. The server is scripted: no model runs.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from handrail.cli.main import main
from handrail.runner.guard import allow_loopback

KEY = "sk-not-a-real-key-123"
LOOKUP = '{"tool": "lookup", "topic": "cafe"}'
DRAFT = '{"draft": "Until 15:00.\\u001b[2J", "cites": ["cafe"]}'


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.keys.append(self.headers["Authorization"])
        reply = self.server.script.pop(0)
        if isinstance(reply, int):
            status, body = reply, {"error": {"message": f"no: {self.headers['Authorization']}"}}
        else:
            message = {"role": "assistant", "content": reply}
            status, body = 200, {"choices": [{"message": message, "finish_reason": "stop"}]}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with allow_loopback(), HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.keys = []
        url = f"http://127.0.0.1:{server.server_port}/v1"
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

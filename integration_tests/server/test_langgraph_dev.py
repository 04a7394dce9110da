"""The project that `handrail new agent` writes, under the real `langgraph dev`, on loopback."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from handrail.cli.main import main
from handrail.runner.guard import allow_loopback

OFFLINE = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "1"}


def call(url, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
        return json.load(response)


@pytest.fixture
def url(tmp_path):
    assert main(["new", "agent", str(tmp_path / "agent")]) == 0
    with allow_loopback():
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        url = f"http://127.0.0.1:{port}"
        command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser"]
        command += ["--host", "127.0.0.1", "--port", str(port)]
        with subprocess.Popen(command, cwd=tmp_path / "agent", env=os.environ | OFFLINE) as server:
            try:
                while not is_up(url):
                    assert server.poll() is None, "langgraph dev ended before it listened"
                    time.sleep(0.2)
                yield url
            finally:
                server.terminate()


def is_up(url):
    with suppress(URLError):
        return call(f"{url}/ok")["ok"]
    return False


def test_a_reply_is_approved_and_sent_once(url, tmp_path):
    thread = call(f"{url}/threads", {})["thread_id"]

    def run(**what):
        return call(f"{url}/threads/{thread}/runs/wait", {"assistant_id": "agent", **what})

    request = {"message": "Where is my parcel?"}
    (pause,) = run(input=request)["__interrupt__"]
    answer = {"digest": pause["value"]["digest"], "approve": True}
    assert run(command={"resume": answer})["status"] == "sent"
    again = run(input=request)
    assert (again["status"], again["run_id"]) == ("sent", thread)
    assert "__interrupt__" not in again
    with closing(sqlite3.connect(tmp_path / "agent" / "records.sqlite")) as records:
        assert records.execute("SELECT text FROM outbox").fetchall() == [(pause["value"]["draft"],)]

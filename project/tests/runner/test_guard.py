"""The guard is tried only against a listener that the test itself opened."""

import os
import socket

import pytest

from handrail.runner.guard import SocketBlocked, allow_loopback, tracing_off


def test_a_connection_that_would_work_is_blocked():
    with allow_loopback():
        listener = socket.create_server(("127.0.0.1", 0))
        socket.create_connection(listener.getsockname()).close()
    with listener, socket.socket() as client, pytest.raises(SocketBlocked):
        client.connect(listener.getsockname())


def test_a_socket_pair_still_works():
    left, right = socket.socketpair()
    with left, right:
        left.send(b"x")
        assert right.recv(1) == b"x"


def test_tracing_is_turned_off_whatever_the_shell_set(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    tracing_off()
    assert os.environ["LANGSMITH_TRACING"] == "false"

"""The throwaway server that the labs, the tests and the campaigns start."""

import psycopg
import pytest

from handrail.labs import postgres
from handrail.labs.postgres import NoPostgres, throwaway_postgres


def test_it_keeps_commits_over_a_restart_and_leaves_nothing_behind():
    with throwaway_postgres() as server:
        with psycopg.connect(server.url) as connection:
            assert connection.execute("SHOW listen_addresses").fetchone() == ("",)
            connection.execute("CREATE TABLE kept AS SELECT 7")
        server.stop()
        with pytest.raises(psycopg.OperationalError):
            psycopg.connect(server.url)
        server.start()
        with psycopg.connect(server.url) as connection:
            assert connection.execute("SELECT * FROM kept").fetchone() == (7,)
        still_open = psycopg.connect(server.url)
    assert not server.folder.exists()
    with still_open, pytest.raises(psycopg.OperationalError):
        still_open.execute("SELECT 1")


def test_without_postgres_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(postgres, "_INSTALLED_AT", ())
    with pytest.raises(NoPostgres, match="apt-get install postgresql"), throwaway_postgres():
        pass

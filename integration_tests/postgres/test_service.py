"""`handrail new service` on a real Postgres: a sample of its campaign, and an outage."""

import re
import subprocess
import sys
from pathlib import Path

import psycopg
from service_process import eventually, running_service

from handrail.labs.postgres import throwaway_postgres

CAMPAIGN = Path(__file__).parents[2] / "tools" / "service_campaign.py"


def test_the_campaign_passes_and_fails_without_the_lock_the_fence_or_the_key():
    command = [sys.executable, CAMPAIGN, "--sample", "--only", "intact", "lock", "fence", "key"]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    for reached in ("SIGKILLs of a worker", "repeats that the receiver", "threads of version 1"):
        assert re.search(rf"[1-9]\d*  {reached}", ran.stdout), ran.stdout


def test_an_outage_gives_503_at_the_start_and_later_and_the_service_recovers(tmp_path):
    with throwaway_postgres() as server:
        server.stop()
        with running_service(tmp_path, workers=2, DATABASE_URL=server.url) as service:
            assert service.submit("1").status_code == 503
            server.start()
            eventually(lambda: service.submit("1").status_code == 201)
            request = service.once("1", "waiting")
            server.stop()
            refused = service.decide(request, action="approve")
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
            server.start()
            eventually(lambda: service.decide(request, action="approve").status_code == 200)
            assert len(service.once("1", "done")["effects"]) == 1


def test_a_worker_that_has_nothing_to_do_holds_no_lock(tmp_path):
    locks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"
    with (
        throwaway_postgres() as server,
        running_service(tmp_path, workers=2, DATABASE_URL=server.url) as service,
        psycopg.connect(server.url, autocommit=True) as database,
    ):
        for name in "123":
            service.submit(name)
        for name in "123":
            service.decide(service.once(name, "waiting"), action="approve")
        for name in "123":
            service.once(name, "done")
        eventually(lambda: database.execute(locks).fetchone() == (0,))

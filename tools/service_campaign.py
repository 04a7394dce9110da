"""Runs `handrail new service` on three workers and a real Postgres, through every kind of fault.

It then takes each safeguard out of a copy in turn, and a short campaign must notice. It exits with
0 if all of that holds, 1 if not, and 2 if it cannot run.
"""

import argparse
import random
import shutil
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psycopg
from service_audit import Case, Json, Told, audit, has_ended, is_settled
from service_cluster import HURRIED_SECONDS, LOCK_HOLDERS, Plan, Receiver, Worker, model_calls
from service_edits import NEXT_VERSION, SABOTAGE, Edit, Promise

from handrail.authoring.scaffold import new_service
from handrail.grading.output.student_copy import write_folder
from handrail.labs.postgres import NoPostgres, PostgresServer, throwaway_postgres

BUDGET = 6
CALL_SECONDS = 2
CLIENTS = 12
PATIENCE = 180
TOKENS = {name: f"token-of-{name}-0123456789" for name in ("shop", "day", "night")}
PASSWORD = "password-of-the-database"
PLANS = [*Plan, Plan.APPROVE, Plan.OPPOSITE, Plan.STALE]
APPROVE = {"action": "approve"}
REJECT = {"action": "reject", "feedback": "The parcel did arrive."}


@dataclass(frozen=True)
class Size:
    requests: int
    kills: int = 0
    cuts: int = 0
    freezes: int = 0
    restarts: int = 0
    deploy: bool = False
    seconds_to_settle: float = PATIENCE


FULL = Size(500, kills=120, cuts=40, freezes=4, restarts=2, deploy=True)
SAMPLE = Size(40, kills=8, cuts=3, freezes=1, restarts=1, deploy=True)
# A sabotaged service can leave a request that never ends.
SABOTAGED = Size(50, kills=10, cuts=5, seconds_to_settle=45)
SABOTAGED_SAMPLE = Size(22, seconds_to_settle=45)


class Campaign:
    def __init__(
        self, server: PostgresServer, scratch: Path, stack: ExitStack, edits: Sequence[Edit]
    ) -> None:
        self.server = server
        self.scratch = scratch
        self.url = server.url
        self.sql(f'CREATE DATABASE "{scratch.name}"')
        self.url = f"{server.url_of(scratch.name)}&password={PASSWORD}"
        self.seen: Counter[str] = Counter()
        self.broken: dict[Promise, list[str]] = defaultdict(list)
        self.over = threading.Event()
        self.thaws: list[threading.Timer] = []

        for version, changes in (("v1", edits), ("v2", [*edits, *NEXT_VERSION])):
            write_folder(scratch / version, new_service())
            for edit in changes:
                edit.apply(scratch / version)
        self.receiver = stack.enter_context(Receiver())
        threading.Thread(target=self.receiver.serve_forever).start()
        stack.callback(self.receiver.shutdown)
        settings = {
            "DATABASE_URL": self.url,
            "RECEIVER_URL": self.receiver.url,
            "BUDGET": str(BUDGET),
            "CALL_SECONDS": str(CALL_SECONDS),
            "CALLERS__SHOP": TOKENS["shop"],
            "REVIEWERS__DAY": TOKENS["day"],
            "REVIEWERS__NIGHT": TOKENS["night"],
        }
        # All three start at once, on an empty database.
        self.workers = []
        for name in ("a", "b", "c"):
            self.workers.append(Worker(name, scratch / "v1", scratch, settings))
            stack.callback(self.workers[-1].client.close)
            stack.callback(self.workers[-1].kill)
        self.clients = stack.enter_context(ThreadPoolExecutor(CLIENTS))
        stack.callback(self.over.set)

    def run(self, size: Size) -> None:
        cases = [
            Case(f"{plan}-{number}", f"A{number}", may_expire=plan is Plan.HURRIED)
            for number, plan in zip(range(size.requests), cycle(PLANS))
        ]
        faults = self.schedule(size)
        free = threading.Semaphore(CLIENTS)
        journeys = []
        for number, case in enumerate(cases):
            free.acquire()
            journeys.append(self.clients.submit(self.journey, case))
            journeys[-1].add_done_callback(lambda _: free.release())
            for fault in faults[number]:
                fault()
        for journey in journeys:
            journey.result()
        later = [case for case in cases if case.id.startswith(Plan.LATER) and case.shown]
        list(self.clients.map(lambda case: self.decide(case, "day", APPROVE), later))
        deadline = time.monotonic() + size.seconds_to_settle
        list(self.clients.map(lambda case: self.watch(case, is_settled, deadline), cases))
        for worker in self.workers:
            self.shut_down(worker)
        self.judge(cases)
        if size.deploy:
            kept = sum(case.final["version"] == 1 for case in later if case.final)
            self.seen["threads of version 1 that were approved after the deploy"] = kept

    def schedule(self, size: Size) -> dict[int, list[Callable[[], None]]]:
        """The faults that follow the start of each request."""
        faults: dict[int, list[Callable[[], None]]] = defaultdict(list)
        counts = {self.kill: size.kills, self.cut: size.cuts, self.freeze: size.freezes}
        for fault, count in (counts | {self.restart_postgres: size.restarts}).items():
            for _ in range(count):
                faults[random.randrange(CLIENTS, size.requests)].append(fault)
        # One worker at a time, so that both versions run side by side for a while.
        for step in range(len(self.workers) if size.deploy else 0):
            faults[size.requests // 2 + step * size.requests // 20].append(self.deploy_one)
        return faults

    # What the clients do.

    def call(self, method: str, path: str, who: str, body: Json | None = None) -> httpx.Response:
        """Sends one thing to one worker after another, until an answer says how it went."""
        headers = {"Authorization": f"Bearer {TOKENS[who]}"}
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and not self.over.is_set():
            with suppress(httpx.TransportError):
                client = random.choice(self.workers).client
                response = client.request(method, path, json=body, headers=headers)
                if response.status_code < 500:
                    return response
                self.seen[f"answers of {response.status_code}"] += 1
                if response.status_code != 503:
                    self.broken[Promise.ORDERLY].append(f"{path} got {response.status_code}")
            time.sleep(0.1)
        raise TimeoutError(f"no worker answered {method} {path}. Read the logs, with --keep.")

    def watch(self, case: Case, until: Callable[[Json], object], deadline: float) -> None:
        while True:
            response = self.call("GET", f"/requests/{case.id}", "shop")
            case.final = response.json() if response.is_success else None
            if case.final is None or until(case.final) or time.monotonic() > deadline:
                return
            time.sleep(0.2)

    def journey(self, case: Case) -> None:
        submission = {"text": f"{case.id} wants a refund for order {case.order}."}
        self.call("PUT", f"/requests/{case.id}", "shop", submission).raise_for_status()
        deadline = time.monotonic() + PATIENCE
        self.watch(case, lambda status: status["approvals"] or has_ended(status), deadline)
        if case.final is None or not case.final["approvals"]:
            return
        case.shown = case.final["approvals"][0]
        match Plan(case.id.partition("-")[0]):
            case Plan.APPROVE | Plan.STALE:
                self.decide(case, "day", APPROVE)
                self.decide(case, "day", APPROVE)
                self.call("PUT", f"/requests/{case.id}", "shop", submission).raise_for_status()
            case Plan.EDIT:
                arguments = {"order": case.order, "cents": 1}
                self.decide(case, "day", {"action": "edit", "arguments": arguments})
            case Plan.REJECT:
                self.decide(case, "night", REJECT)
            case Plan.HURRIED:
                time.sleep(random.uniform(0.3, 1.0) * HURRIED_SECONDS)
                self.decide(case, "day", APPROVE)
            case Plan.OPPOSITE:
                with ThreadPoolExecutor() as both:
                    pair = random.sample([("day", APPROVE), ("night", REJECT)], 2)
                    list(both.map(lambda each: self.decide(case, *each), pair))
                self.seen["pairs of opposite decisions"] += 1

    def decide(self, case: Case, reviewer: str, decision: Json) -> None:
        assert case.shown is not None
        answer = self.call("POST", f"/approvals/{case.shown['id']}", reviewer, decision).json()
        case.told.append(Told(reviewer, decision, answer.get("won", False)))

    # The faults.

    def sql(self, statement: str, *values: object) -> list[Any]:
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else []

    def locks_of(self, worker: Worker) -> list[int]:
        return [pid for pid, name in self.sql(LOCK_HOLDERS) if name == worker.name]

    def victim(self) -> Worker:
        """A worker that has work in hand, if there soon is one."""
        awake = [worker for worker in self.workers if not worker.frozen] or self.workers
        for _ in range(40):
            time.sleep(random.uniform(0, 0.1))
            names = {name for _, name in self.sql(LOCK_HOLDERS)}
            if busy := [each for each in awake if each.name in names and each.socket.exists()]:
                return random.choice(busy)
        return random.choice(awake)

    def kill(self) -> None:
        worker = self.victim()
        self.seen["SIGKILLs"] += 1
        self.seen["SIGKILLs of a worker that held a lock"] += bool(self.locks_of(worker))
        worker.kill()
        worker.start()

    def cut(self) -> None:
        worker = self.victim()
        everything = "SELECT pid FROM pg_stat_activity WHERE application_name = %s"
        pids = [pid for (pid,) in self.sql(everything, worker.name)]
        for pid in random.choice([pids, self.locks_of(worker)]):
            self.seen["connections cut"] += self.sql("SELECT pg_terminate_backend(%s)", pid)[0][0]

    def freeze(self) -> None:
        """Stops a worker for longer than Postgres waits for it, and then lets it go on."""
        worker = self.victim()
        process = worker.process
        worker.frozen = True
        worker.signal(signal.SIGSTOP)
        held = self.locks_of(worker)
        self.seen["freezes"] += 1
        self.seen["locks held by a frozen worker"] += len(held)

        def thaw() -> None:
            with suppress(psycopg.OperationalError):
                freed = set(held) - set(self.locks_of(worker))
                self.seen["of those, freed before it woke"] += len(freed)
            if process.is_alive():
                worker.signal(signal.SIGCONT)
            worker.frozen = False

        self.thaws.append(threading.Timer(2 * CALL_SECONDS + 1, thaw))
        self.thaws[-1].start()

    def restart_postgres(self) -> None:
        self.server.stop()
        time.sleep(1)
        self.server.start()
        self.seen["crashes and restarts of Postgres"] += 1

    def deploy_one(self) -> None:
        worker = next(each for each in self.workers if each.release.name == "v1")
        self.shut_down(worker)
        worker.release = self.scratch / "v2"
        worker.start()

    def shut_down(self, worker: Worker) -> None:
        for thaw in self.thaws:
            thaw.join()
        deadline = time.monotonic() + PATIENCE
        # The socket appears when the start is complete.
        while not worker.socket.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        if not worker.shut_down():
            self.broken[Promise.ORDERLY].append(f"worker {worker.name} did not shut down cleanly")

    # The verdict.

    def judge(self, cases: list[Case]) -> None:
        forks = self.sql(
            "SELECT thread_id FROM checkpoints GROUP BY 1, parent_checkpoint_id HAVING count(*) > 1"
        )
        for case in cases:
            case.forked = (f"shop:{case.id}",) in forks
            case.model_calls = model_calls(self.scratch, case.id)
            case.effects = [each for each in self.receiver.effects if each["order"] == case.order]
            for promise, how in audit(case, BUDGET):
                self.broken[promise].append(f"{case.id}: {how}")
            if case.final:
                self.seen[f"requests {case.final['status']}"] += 1
                decisions = [each["decision"] for each in case.final["approvals"]]
                self.seen["approvals that expired"] += decisions.count({"action": "expire"})
        logs = "".join(worker.log.read_text(encoding="utf-8") for worker in self.workers)
        if any(secret in logs for secret in (PASSWORD, *TOKENS.values())):
            self.broken[Promise.ORDERLY].append("a log holds a secret")
        effects = len(self.receiver.effects)
        self.seen["effects carried out"] = effects
        self.seen["repeats that the receiver dropped"] = self.receiver.deliveries.total() - effects


def run(server: PostgresServer, size: Size, edits: Sequence[Edit], keep: Path | None) -> Campaign:
    with ExitStack() as stack:
        # Not TMPDIR: a socket's path may have only about 100 characters.
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="campaign-", dir="/tmp")))
        campaign = Campaign(server, scratch, stack, edits)
        try:
            campaign.run(size)
        finally:
            if keep:
                (keep / scratch.name).mkdir(parents=True)
                for log in scratch.glob("*.log"):
                    shutil.copy(log, keep / scratch.name)
        return campaign


def main() -> int:
    parts = ["intact", *SABOTAGE]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="what to run")
    parser.add_argument("--sample", action="store_true", help="small sizes, as in CI")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the workers' logs here")
    options = parser.parse_args()
    sizes = (SAMPLE, SABOTAGED_SAMPLE) if options.sample else (FULL, SABOTAGED)
    passed = True
    with throwaway_postgres() as server:
        for part in options.only:
            started = time.monotonic()
            sabotage = SABOTAGE.get(part)
            size = sizes[sabotage is not None]
            campaign = run(server, size, [sabotage.edit] if sabotage else [], options.keep)
            title = f"Without the {part}" if sabotage else "The service as it is"
            print(f"{title}: {size.requests} requests in {time.monotonic() - started:.0f} s")
            for what, count in sorted(campaign.seen.items()) if not sabotage else ():
                print(f"  {count:6}  {what}")
            for promise in Promise:
                if cases := campaign.broken.get(promise):
                    print(f"  BROKEN  {promise} ({len(cases)}), as in {cases[0][:200]}")
                elif not sabotage:
                    print(f"    kept  {promise}")
            if sabotage and sabotage.breaks not in campaign.broken:
                print(f"  MISSED  this should have broken: {sabotage.breaks}")
            passed &= sabotage.breaks in campaign.broken if sabotage else not campaign.broken
            sys.stdout.flush()
    print("Passed." if passed else "Failed. Run it again with --keep DIR, and read the logs.")
    return int(not passed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except NoPostgres as problem:
        print(problem, file=sys.stderr)
        sys.exit(2)

"""Jobs and events as JSON text. Fields keep their order, so equal values give equal bytes."""

import json

from handrail.engine.job import Budget, Decision, Event, Fact, Job, Lookup, Phase, Receipt

_ENCODER = json.JSONEncoder(default=vars, separators=(",", ":"), check_circular=False)


def encode(value: Job | Event) -> str:
    return _ENCODER.encode(vars(value))


def decode_job(text: str) -> Job:
    data = json.loads(text)
    data["budget"] = Budget(**data["budget"])
    data["phase"] = Phase(data["phase"])
    data["facts"] = tuple(Fact(**fact) for fact in data["facts"])
    data["cites"] = tuple(data["cites"])
    for name, kind in (("pending", Lookup), ("decision", Decision), ("receipt", Receipt)):
        if data[name] is not None:
            data[name] = kind(**data[name])
    return Job(**data)


def decode_event(text: str) -> Event:
    data = json.loads(text)
    data["phase"] = Phase(data["phase"])
    return Event(**data)

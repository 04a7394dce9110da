"""The model, the budget and the outbox. Put your own model and mail service in their place."""

import sqlite3

FORMAT = 1


def canned_model(message: str) -> str:
    """No model runs here. With LangChain, this is `chat_model.invoke(message).text`."""
    return f"Thank you for writing to us about: {message[:200]}"


def is_temporary(error: Exception) -> bool:
    """Whether the same call may work later. With a refused key or a bad request it will not."""
    status = getattr(error, "status_code", None)
    if isinstance(status, int):
        return status in (408, 429) or status >= 500
    # LangChain's own model errors say so in `is_retryable`.
    return getattr(error, "is_retryable", isinstance(error, TimeoutError | ConnectionError))


def open_records(path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise SystemExit(f"{path} has format {found}, and this code reads {FORMAT}")
    database.executescript(f"""
        CREATE TABLE IF NOT EXISTS calls (run_id TEXT NOT NULL);
        CREATE TABLE IF NOT EXISTS outbox (key TEXT UNIQUE, text TEXT NOT NULL);
        PRAGMA user_version = {FORMAT};
    """)
    return database


class Budget:
    """Model calls for each run. Each is charged, on disk, before it is made."""

    def __init__(self, database: sqlite3.Connection, limit: int = 3) -> None:
        self.database = database
        self.limit = limit

    def spend(self, run_id: str) -> bool:
        query = "INSERT INTO calls SELECT :run WHERE :most > (SELECT count(*) FROM calls "
        query += "WHERE run_id = :run) RETURNING run_id"
        return bool(self.database.execute(query, {"run": run_id, "most": self.limit}).fetchall())


class Outbox:
    """Stands in for a mail service. Like a good one, it ignores a key that it has seen."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def send(self, text: str, key: str | None = None) -> None:
        self.database.execute("INSERT OR IGNORE INTO outbox VALUES (?, ?)", (key, text))

    def sent(self) -> list[str]:
        return [text for (text,) in self.database.execute("SELECT text FROM outbox")]

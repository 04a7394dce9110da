"""A small course, and the ways in which a class hands it in."""

import contextlib
import csv
import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

from handrail.cli.main import main

HEAD = "def refund(order, amount, bank):\n    "
RIGHT = HEAD + "bank.pay(order, amount)\n"
PAYS_TWICE = HEAD + "bank.pay(bank.new_key(), amount)\n"
DOES_NOTHING = HEAD + "return None\n"
CHOICES = 'which_key = "b"\nhow_many_payments = 2\n'
WRITTEN = "practice_90/why_not_a_flag"


def sheet(written=""):
    return f"{CHOICES}why_not_a_flag = {json.dumps(written, ensure_ascii=False)}\n"


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read_csv(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def write_csv(path, rows, encoding="utf-8-sig", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


@dataclass
class Ran:
    code: int
    out: str
    err: str


def command(*arguments):
    """Runs a command in this process, which saves starting a Python for each."""
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as err,
    ):
        code = main([str(argument) for argument in arguments])
    return Ran(code, out.getvalue(), err.getvalue())


class Classroom:
    """Module 90 is what `handrail new` makes: pay_back and practice_90, of 4 points each."""

    def __init__(self, root: Path):
        self.root = root
        self.course = root / "mine"
        self.module = self.course / "90-refunds"
        self.exercise = self.module / "pay_back"
        self.inbox = root / "class"
        self.out = root / "out"
        assert command("new", "module", self.module).code == 0
        assert command("new", "exercise", self.exercise).code == 0

    def arguments(self, path=None):
        where = ["--out", self.out, "--course", self.course]
        return ["grade", path or self.inbox, *where, "--module", "90"]

    def grade(self, files=None, *options, path=None):
        write(self.inbox, files or {})
        return command(*self.arguments(path), *options)

    def download(self, files, *options):
        path = write(self.root, {"submissions.zip": zipped(files)}) / "submissions.zip"
        return self.grade(None, *options, path=path)

    def edit(self, path, old, new):
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_bytes(text.replace(old, new).encode())

    @property
    def gradebook(self):
        return read_csv(self.out / "gradebook.csv")

    def column(self, name, by="name"):
        return {row[by]: row[name] for row in self.gradebook}

    @property
    def learners(self):
        return json.loads((self.out / "results.json").read_bytes())["learners"]

    def result(self, learner, work="pay_back"):
        (entry,) = [each for each in self.learners if each["name"] == learner]
        return next(result for result in entry["results"] if result["name"] == work)

    def feedback(self, learner):
        (entry,) = [each for each in self.learners if each["name"] == learner]
        return (self.out / entry["feedback"]).read_text(encoding="utf-8")

    def fill(self, marks, into=None, source=None, **dialect):
        """Save a copy of the marking sheet, with these cells set in these learners' rows."""
        rows = read_csv(source or self.out / "marking.csv")
        for row in rows:
            cells = marks.get(row["name"], {})
            row.update(cells if isinstance(cells, dict) else {"mark": cells})
        path = self.root / into if into else self.out / "marking.csv"
        write_csv(path, rows, **dialect)
        return path

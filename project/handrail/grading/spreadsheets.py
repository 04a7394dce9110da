"""Reads CSV files as spreadsheets save them, and writes ones that they can safely open."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from handrail.course.errors import UsageError

# Semicolons first: a table of one column ties, and there a comma belongs to a name.
_DELIMITERS = ";,\t"
_MOST_TITLE_ROWS = 30
_LONGEST_CELL = 32_000
_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class CsvTable:
    """A CSV file with every row as it was saved. `header` is the index of its headings."""

    rows: list[list[str]]
    header: int
    delimiter: str
    has_bom: bool


@dataclass(frozen=True)
class CsvRow:
    """One row's cells, by column. `where` names the file and the row, for messages."""

    where: str
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def folded_words(text: str) -> list[str]:
    """The words of a name or heading, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def read_table(
    path: Path, header_score: Callable[[list[str]], int], wanted: str, trim: bool = False
) -> CsvTable:
    """Read a CSV file, and find its delimiter and its header row.

    The header is the first row with the highest `header_score` above 0. `wanted` describes that row
    in error messages, and `trim` drops the spaces at the start of each cell.
    """
    if not path.is_file():
        raise UsageError(f"there is no file {path}. Name a CSV file with {wanted}.")
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        raise UsageError(f'{path} is a workbook, not a CSV file. Save it as "CSV UTF-8".')
    try:
        text = content.decode("utf-8-sig")
    except UnicodeError as error:
        raise UsageError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    try:
        tried = [
            (header_score(row), -number, delimiter)
            for delimiter in _DELIMITERS
            for number, row in enumerate(islice(_rows(text, delimiter, trim), _MOST_TITLE_ROWS))
        ]
        best, number, delimiter = max(tried, key=lambda each: each[:2], default=(0, 0, ""))
        if not best:
            raise UsageError(f"{path} has no header row that Handrail knows. Give it {wanted}.")
        rows = list(_rows(text, delimiter, trim, strict=True))
    except csv.Error as error:
        raise UsageError(
            f"{path} has a quotation mark out of place ({error}). Save it again as CSV."
        ) from error
    return CsvTable(rows, -number, delimiter, content.startswith(b"\xef\xbb\xbf"))


def read_rows(
    path: Path,
    headings: Mapping[str, Sequence[str]],
    enough: Callable[[set[str]], bool],
    wanted: str,
) -> Iterator[CsvRow]:
    """Read the rows of a CSV file that are not empty, with just the columns in `headings`.

    `headings` gives each column's usual names, the best first, in small letters and without spaces.
    `enough` says whether the columns that were found make a header.
    """

    def places(row: list[str]) -> dict[str, int]:
        plain = ["".join(folded_words(cell[:100])) for cell in row]
        named = {column: [n for n in names if n in plain] for column, names in headings.items()}
        return {column: plain.index(names[0]) for column, names in named.items() if names}

    table = read_table(
        path, lambda row: len(at := places(row)) * enough(set(at)), wanted, trim=True
    )
    header = table.rows[table.header]
    columns = places(header)
    for index in columns.values():
        if [folded_words(cell) for cell in header].count(folded_words(header[index])) > 1:
            raise UsageError(f"{path} has two columns named {header[index]!r}. Rename one.")
    for number, row in enumerate(table.rows[table.header + 1 :], start=table.header + 2):
        where = f"{path}, row {number}"
        if any(cell.strip() for cell in row[len(header) :]):
            raise UsageError(
                f"{where} has more cells than the header. Put quotes around any cell that "
                f"holds a {table.delimiter!r}, or give each column a heading."
            )
        cells = {column: from_cell("".join(row[at : at + 1])) for column, at in columns.items()}
        if any(cells.values()) and row != header:
            yield CsvRow(where, cells)


def read_points(typed: str, most: float) -> float:
    """Read a score from 0 to `most`, or raise ValueError with advice.

    Three decimals are refused, because the point could be a thousands separator.
    """
    found = re.fullmatch(r"\+?([0-9]*)(?:[.,]([0-9]{1,2}))?", typed)
    if found and any(found.groups()) and (points := float(typed.replace(",", "."))) <= most:
        return points
    raise ValueError(f"Write a number from 0 to {most:g} with at most two decimals, not {typed!r}.")


def write_rows(file: io.TextIOBase, rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file).writerows([to_cell(value) for value in row] for row in rows)


def to_cell(value: object) -> str:
    """Format a value for a cell. An apostrophe keeps text from being run as a formula."""
    if isinstance(value, int | float):
        return f"{round(value, 2):g}"
    text = "" if value is None else str(value).replace("\r\n", "\n")
    text = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    if len(text) > _LONGEST_CELL:
        text = f"{text[:_LONGEST_CELL]} [cut short]"
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(cell: str) -> str:
    """Read a cell's text, without the apostrophe that `to_cell` puts before a formula."""
    text = unicodedata.normalize("NFC", cell.replace("\r\n", "\n").strip())
    return text.removeprefix("'") if _FORMULA.match(text) else text


def _rows(text: str, delimiter: str, trim: bool, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=trim, strict=strict)

"""Reads a slot-filling schema file, and takes in the rows of its tables."""

import re
import unicodedata
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml
from yaml.constructor import ConstructorError

from dialoop.core.errors import InputError
from dialoop.core.settings.project import check
from dialoop.ingest.exports.headers import plain
from dialoop.ingest.exports.tables import read_tables
from dialoop.tasks.slots.ontology import minutes
from dialoop.tasks.slots.schema import Domain, Schema

MAX_ROWS = 1_000_000
Rows = tuple[dict[str, str], ...]
_NO_VALUE = re.compile(r"NaN|#N/A|#(DIV/0|VALUE|REF|NUM|NULL)!|#NAME\?")
_TOTAL = {"total", "totals", "grandtotal", "sum"}
_DATE = re.compile(r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)[ T,]*")


class _TextLoader(yaml.BaseLoader):
    """Every scalar stays text, or YAML would read 12:30 as a number and "no" as false. A null leaves its key unset."""

    def construct_scalar(self, node: Any) -> str:
        return _tidy(node.value)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise ConstructorError(problem=f"'{name}' is given twice", problem_mark=key.start_mark)
            seen.add(name)
        node.value = [(key, item) for key, item in node.value if item.value not in ("", "~", "null") or item.style]
        return super().construct_mapping(node, deep)


def load_schema(path: Path, database: Path | None = None) -> Schema:
    """The tables lie beside the schema, unless `database` is given."""
    try:
        given = yaml.load(path.read_bytes(), _TextLoader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"The schema {path} cannot be read: {error}") from None
    schema, domains = check(Schema, given, str(path)), {}
    for name, domain in schema.domains.items():
        source = (database or path.parent) / domain.table if domain.table else path
        rows = _read_rows(source, domain) if domain.table else domain.rows
        domains[name] = domain.model_copy(update={"table": None, "rows": _by_slot(rows, domain, f"{source} ({name})")})
    return schema.model_copy(update={"domains": {name: _with_names(each, domains) for name, each in domains.items()}})


def _with_names(domain: Domain, domains: dict[str, Domain]) -> Domain:
    slots = {}
    for name, slot in domain.slots.items():
        sources = [domains[source] for source in slot.values_from]
        names = [row[source.key] for source in sources for row in source.rows if source.key and source.key in row]
        slots[name] = slot.model_copy(update={"values": (*slot.values, *names)})
    return domain.model_copy(update={"slots": slots})


def _read_rows(path: Path, domain: Domain) -> Rows:
    if not path.is_file():
        raise InputError(f"The database file {path} is missing. Check data.database.")
    tables = read_tables([str(path)], [slot.column or name for name, slot in domain.slots.items()])[0]
    if not 0 < sum(len(table.rows) for table in tables) <= MAX_ROWS:
        raise InputError(f"The database file {path} must hold 1 to {MAX_ROWS:,} rows.")
    kept: list[dict[str, str]] = []
    for table in tables:
        rows = table.rows.select(table.columns).iter_rows(named=True)
        kept += _without_total([row for row in rows if any(re.search(r"\w", cell or "") for cell in row.values())])
    return tuple(kept)


def _without_total(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """A spreadsheet's last row may sum the others; a real row that is called Total has as many cells as they have."""
    if len(rows) < 2:
        return rows
    before, last = (list(filter(None, row.values())) for row in rows[-2:])
    return rows[:-1] if plain(last[0]) in _TOTAL and len(last) < len(before) else rows


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _by_slot(rows: Rows, domain: Domain, source: str) -> Rows:
    columns = {plain(name): name for name in dict.fromkeys(name for row in rows for name in row)}
    kept: Rows = tuple({} for _ in rows)
    for name, slot in ((name, slot) for name, slot in domain.slots.items() if slot.in_table):
        column = columns.get(plain(slot.column or name), "")
        if not column and slot.default is None:
            raise InputError(f"{source} has no column '{slot.column or name}'. It has: {', '.join(columns.values())}.")
        for row, cells in zip(rows, kept, strict=True):
            given = _tidy(row.get(column) or "")
            if cell := given if given and not _NO_VALUE.fullmatch(given) else slot.default:
                cells[name] = _DATE.sub("", cell) if slot.time else cell  # or the year 2026 would read as 20:26
                if slot.time and minutes(cells[name]) is None:
                    raise InputError(f"{source}, column '{column}': '{cell}' is not a time. Write it as HH:MM.")
    if not any(domain.key in cells for cells in kept) and domain.key:
        raise InputError(f"{source}: no row has a value for the key, '{domain.key}'.")
    return kept

"""Reads a slot-filling schema file, and takes in the rows of its tables."""

from pathlib import Path

import yaml

from dialoop.core.errors import InputError
from dialoop.core.settings.project import check
from dialoop.ingest.exports.headers import plain
from dialoop.ingest.exports.tables import read_tables
from dialoop.tasks.slots.ontology import minutes
from dialoop.tasks.slots.schema import Domain, Schema

MAX_ROWS = 1_000_000
Rows = tuple[dict[str, str], ...]


def load_schema(path: Path, database: Path | None = None) -> Schema:
    """The tables lie beside the schema, unless `database` is given."""
    try:
        # Every scalar stays text, or YAML would read 12:30 as a number and "no" as false.
        given = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"The schema {path} cannot be read: {error}") from None
    schema, domains = check(Schema, given, str(path)), {}
    for name, domain in schema.domains.items():
        source = (database or path.parent) / domain.table if domain.table else path
        rows = _read_rows(source, domain) if domain.table else domain.rows
        domains[name] = domain.model_copy(update={"table": None, "rows": _by_slot(rows, domain, f"{source} ({name})")})
    return schema.model_copy(update={"domains": domains})


def _read_rows(path: Path, domain: Domain) -> Rows:
    if not path.is_file():
        raise InputError(f"The database file {path} is missing. Check data.database.")
    tables = read_tables([str(path)], [slot.column or name for name, slot in domain.slots.items()])[0]
    if not 0 < sum(len(table.rows) for table in tables) <= MAX_ROWS:
        raise InputError(f"The database file {path} must hold 1 to {MAX_ROWS:,} rows.")
    rows = (row for table in tables for row in table.rows.select(table.columns).iter_rows(named=True))
    return tuple(row for row in rows if any(row.values()))


def _by_slot(rows: Rows, domain: Domain, source: str) -> Rows:
    columns = {plain(name): name for name in dict.fromkeys(name for row in rows for name in row)}
    kept: Rows = tuple({} for _ in rows)
    for name, slot in ((name, slot) for name, slot in domain.slots.items() if slot.in_table):
        column = columns.get(plain(slot.column or name), "")
        if not column and slot.default is None:
            raise InputError(f"{source} has no column '{slot.column or name}'. It has: {', '.join(columns.values())}.")
        for row, cells in zip(rows, kept, strict=True):
            if cell := row.get(column) or slot.default:
                if slot.time and minutes(cell) is None:
                    raise InputError(f"{source}, column '{column}': '{cell}' is not a time. Write it as HH:MM.")
                cells[name] = cell
    if not any(domain.key in cells for cells in kept) and domain.key:
        raise InputError(f"{source}: no row has a value for the key, '{domain.key}'.")
    return kept

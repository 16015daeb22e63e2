"""Open files, folders and S3 prefixes as tables of text."""

import csv
import gzip
import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePath
from typing import IO

import fastexcel
import polars as pl

from dialoop.core.errors import InputError
from dialoop.ingest.exports.headers import KNOWN, plain
from dialoop.ingest.exports.transcripts import flatten_json
from dialoop.pipeline.sources import list_source

ROW = "#row"  # where a row stands in its file, as the user would count
_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
_SUFFIXES = (*_DELIMITED, *_SHEETS, *_JSON, ".parquet", ".pq", ".gz", ".zip")
_MOST_UNPACKED = 4 << 30  # bytes
_DAMAGED = (OSError, EOFError, zlib.error, zipfile.BadZipFile, fastexcel.FastExcelError, pl.exceptions.PolarsError)
_BLANKS = " \t\r\n\v\f\u00a0\u2009\u200b\u202f\u3000\ufeff"
_HEAD = 40  # rows among which the header is sought
_BATCH = 100_000


@dataclass(frozen=True)
class Table:
    file: str
    name: str  # the file, with the sheet where a workbook has several
    rows: pl.DataFrame  # ROW, and columns of stripped text that is null where a cell is empty
    above: int = 0  # rows above the header
    unit: str = "line"  # what ROW counts

    @property
    def columns(self) -> list[str]:
        return [column for column in self.rows.columns if column != ROW]

    def fault(self, rows: pl.DataFrame, what: str) -> InputError:
        """An error that names some of this table's rows."""
        numbers = rows[ROW].unique().sort()
        more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
        return InputError(f"{self.name}, {self.unit} {', '.join(map(str, numbers.head(5)))}{more}: {what}")


def read_tables(locations: Iterable[str], expected: Iterable[str] = ()) -> tuple[list[Table], list[str]]:
    """The tables, and the files in folders that are of no known format. `expected` names help to find the header."""
    names, tables, skipped = KNOWN | set(map(plain, expected)), [], []
    transcripts: Counter[str] = Counter()
    seen: set[str] = set()
    for location in locations:
        if not (files := list_source(location)):
            raise InputError(f"{location} does not exist, or holds no files.")
        for file, read in files.items():
            if location not in files and not _is_export(file):
                skipped.append(file)
            elif file not in seen:
                seen.add(file)
                try:
                    tables += [replace(table, file=file) for table in _read(file, read(), names, transcripts)]
                except _DAMAGED as error:
                    reason = str(error).partition("\n")[0]
                    raise InputError(f"{file} cannot be read; is it complete? {reason}") from None
    return tables, skipped


def _read(file: str, content: bytes, names: frozenset[str], transcripts: Counter[str]) -> Iterator[Table]:
    suffix = PurePath(file).suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(f"{file} is of no format that dialoop reads. These are: {', '.join(_SUFFIXES)}.")
    if suffix == ".gz":
        yield from _read(file[:-3], _unpack(file, gzip.GzipFile(fileobj=io.BytesIO(content))), names, transcripts)
    elif suffix == ".zip":
        archive = zipfile.ZipFile(io.BytesIO(content))
        for member in sorted(archive.namelist()):
            if _is_export(member) and not member.lower().endswith(".zip"):
                yield from _read(f"{file}/{member}", _unpack(file, archive.open(member)), names, transcripts)
    elif suffix in _SHEETS:
        book = fastexcel.read_excel(content)
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        for sheet in sheets:
            cells = enumerate(([cell or "" for cell in row] for row in sheet.to_polars().iter_rows()), 1)
            yield _headed(file, file if len(sheets) == 1 else f"{file} [{sheet.name}]", cells, names, "row")
    elif suffix in _DELIMITED:
        text = _decode(file, content)
        delimiter = max(",;\t|", key=lambda mark: _find_header(_sample(text, mark), names)[0])
        yield _headed(file, file, _split(file, text, delimiter), names, "line")
    elif suffix in _JSON:
        records = flatten_json(file, _decode(file, content), transcripts)
        batches = iter(lambda: list(islice(records, _BATCH)), [])
        frames = [_tidy(_from_records(batch)) for batch in batches] or [pl.DataFrame(schema={ROW: pl.Int64})]
        yield Table(file, file, pl.concat(frames, how="diagonal"), unit="record")
    else:
        frame = pl.read_parquet(io.BytesIO(content))
        if any(kind == pl.List and kind.inner == pl.Struct for kind in frame.dtypes):  # type: ignore[attr-defined]
            yield from _read(f"{file}.jsonl", frame.write_ndjson().encode(), names, transcripts)
        else:
            flat = frame.select(pl.col(name) for name, kind in frame.schema.items() if not kind.is_nested())
            yield Table(file, file, _tidy(flat.with_row_index(ROW, 1)), unit="row")


def _is_export(file: str) -> bool:
    path = PurePath(file.lower())
    return path.suffix in _SUFFIXES and not path.name.startswith((".", "~$", "readme", "license", "licence"))


def _unpack(file: str, packed: IO[bytes] | gzip.GzipFile) -> bytes:
    content = io.BytesIO()
    while chunk := packed.read(1 << 24):
        if content.write(chunk) and content.tell() > _MOST_UNPACKED:
            raise InputError(f"{file} unpacks to more than {_MOST_UNPACKED >> 30} GiB. Split it into smaller files.")
    return content.getvalue()


def _decode(file: str, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line}: the file's encoding is not UTF-8. Save it again as UTF-8.") from None


def _sample(text: str, delimiter: str) -> list[list[str]]:
    lines = io.StringIO(text[:100_000], newline="")
    return list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), _HEAD))


def _split(file: str, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Strictly, because an unclosed quote would otherwise swallow the rows below it."""
    csv.field_size_limit(1 << 30)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{file}, line {line}: a cell opens with a quotation mark and does not end with one, or the file is cut "
            'short. Put such a cell in quotation marks and double those inside it: "a ""quoted"" word".'
        ) from None


def _find_header(rows: Sequence[Sequence[str]], names: frozenset[str]) -> tuple[tuple[int, int], int]:
    """A score, and the row with the most known names, or else the first that is as wide as the table."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return (0, 0), 0
    width = Counter(count for count in filled if count).most_common(1)[0][0]
    hits = [len(names.intersection(map(plain, row))) if len(row) > 1 else 0 for row in rows]
    wide = next(place for place, count in enumerate(filled) if count >= max(width - 1, min(width, 2)))
    place = hits.index(max(hits)) if max(hits) > max(1, hits[wide]) else wide
    return (hits[place], filled.count(width) * (width > 1)), place


def _headed(file: str, name: str, rows: Iterator[tuple[int, list[str]]], names: frozenset[str], unit: str) -> Table:
    head = list(islice(rows, _HEAD))
    place = _find_header([cells for _, cells in head], names)[1]
    header: list[str] = []
    for number, cell in enumerate(head[place][1] if head else [], 1):
        title = " ".join(cell.split()) or f"column {number}"
        header.append(f"{title} ({number})" if title in (*header, ROW) else title)
    width, frames, batch = len(header), list[pl.DataFrame](), head[place + 1 :]
    while batch or not frames:
        for number, cells in batch:
            if len(cells) > width and "".join(cells[width:]).strip():
                raise InputError(
                    f"{name}, {unit} {number} has {len(cells)} cells, and the header has {width}. "
                    "A text that holds the separator must be in quotation marks."
                )
        columns = {
            title: [cells[at] if at < len(cells) else "" for _, cells in batch] for at, title in enumerate(header)
        }
        frame = pl.DataFrame(columns, schema=dict.fromkeys(header, pl.String))
        frames.append(_tidy(pl.DataFrame({ROW: [number for number, _ in batch], **frame.to_dict()})))
        batch = list(islice(rows, _BATCH))
    return Table(file, name, pl.concat(frames), place, unit)


def _from_records(records: list[tuple[int, dict[str, str]]]) -> pl.DataFrame:
    columns = dict.fromkeys((key for _, record in records for key in record if key != ROW), pl.String)
    frame = pl.DataFrame([record for _, record in records], schema=columns)
    return pl.DataFrame({ROW: [number for number, _ in records], **frame.to_dict()})


def _tidy(frame: pl.DataFrame) -> pl.DataFrame:
    def as_text(column: pl.Series) -> pl.Series:
        if column.dtype.is_float():  # a column of ids with a gap in it is often stored as floats
            return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return column.cast(pl.String).str.normalize("NFC").str.strip_chars(_BLANKS).replace("", None)

    return pl.DataFrame([column.cast(pl.Int64) if column.name == ROW else as_text(column) for column in frame])

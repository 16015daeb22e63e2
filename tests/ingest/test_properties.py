import csv
import json

from hypothesis import given, settings
from hypothesis import strategies as st
from tests.ingest.test_exports import HEADER, ROWS, as_csv, outcomes, read, said

PIECES = st.sampled_from(["ok", "très", "好", '"', "'", ",", ";", "\t", "|", "\n", " ", "=", "\\", "{", "null"])
TEXTS = st.lists(st.lists(PIECES, max_size=8).map("".join), min_size=len(ROWS), max_size=len(ROWS))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    TEXTS, st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]), st.booleans(), st.permutations(range(len(ROWS)))
)
def test_any_dialect_and_row_order_gives_what_json_lines_give(tmp_path_factory, texts, mark, end, quoted, order):
    rows = [[*row[:3], f"so {text} then", row[4]] for row, text in zip(ROWS, texts, strict=True)]
    lines = "\n".join(json.dumps(dict(zip(HEADER, row, strict=True)), default=str) for row in rows)
    expected = read(tmp_path_factory.mktemp("lines"), lines, "chats.jsonl")
    dialect = {"delimiter": mark, "lineterminator": end, "quoting": csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL}
    found = read(tmp_path_factory.mktemp("table"), as_csv([rows[number] for number in order], **dialect))
    assert len(said(found)) == len(ROWS)
    assert (sorted(said(found)), sorted(outcomes(found))) == (sorted(said(expected)), sorted(outcomes(expected)))

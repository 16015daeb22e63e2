import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialoop.core.errors import InputError
from dialoop.ingest.slot_schema import load_schema
from dialoop.simulators.slots.goals import count_matches
from dialoop.tasks.slots.acts import DONTCARE, KNOWN, OTHER
from dialoop.tasks.slots.ontology import Ontology, minutes
from dialoop.tasks.slots.schema import MAX_SLOTS

SCHEMA = """
domains:
  ferry:
    table: ferries.csv
    slots:
      port: {roles: [search]}
      cars: {roles: [search]}
      sails: {roles: [search], time: from}
      lands: {roles: [search], time: until}
      fare: {roles: [attribute]}
"""
ROWS = [
    (port, cars, hour, hour + 2) for port in ("Oban", "Mull", "Skye") for cars in ("yes", "no") for hour in (7, 12, 18)
]
TABLE = "port,cars,sails,lands,fare\n" + "".join(
    f"{p},{c},{s}:00,{a}:00,{('1.5', '15')[s > 7]}\n" for p, c, s, a in ROWS
)


def load(folder, schema=SCHEMA, table=TABLE):
    (folder / "schema.yaml").write_text(schema)
    (folder / "ferries.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    return load_schema(folder / "schema.yaml")


@pytest.fixture(scope="module")
def ferries(tmp_path_factory):
    return Ontology(load(tmp_path_factory.mktemp("ferries")))


@settings(deadline=None, derandomize=True)
@given(
    st.sampled_from(["", "dontcare", "oban", "SKYE", "Iona"]),
    st.sampled_from(["", "yes", "no"]),
    st.none() | st.integers(0, 23),
    st.none() | st.integers(0, 23),
)
def test_the_indexed_search_agrees_with_a_plain_scan(ferries, port, cars, sails, lands):
    texts = (port, cars, *("" if hour is None else f"{hour}:00" for hour in (sails, lands)))
    wanted = np.zeros(MAX_SLOTS, np.int32)
    wanted[:4] = [ferries.value_code(0, slot, text) for slot, text in enumerate(texts)]
    assert count_matches(ferries.db, 0, wanted) == sum(
        port.lower() in ("", "dontcare", row[0].lower())
        and cars in ("", row[1])
        and (sails is None or row[2] >= sails)
        and (lands is None or row[3] <= lands)
        for row in ROWS
    )


def test_values_are_matched_loosely_but_never_confused(ferries):
    assert [ferries.value_code(0, 0, text) for text in (" the OBAN ", "don't care", "Iona")] == [KNOWN, DONTCARE, OTHER]
    assert [ferries.value_text(0, 4, code) for code in ferries.db.cells[:2, 4]] == ["1.5", "15"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("9:30", 570), ("0930", 570), ("5 pm", 1020), ("12:15am", 15), ("after 24:10", 1450), ("noonish", None)],
)
def test_times(text, expected):
    assert minutes(text) == expected


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace("port,cars", " Port , CARS"),
        "Summer timetable\n\n" + TABLE,
        TABLE.replace("\nMull", "\n\n,,,,\nMull"),
        TABLE.replace("fare\n", "fare\n,,,,-\n"),
        TABLE.replace(",7:00", ",2026-03-01 7:00").replace(",12:00", ",12/30/1899 12:00"),
        TABLE + "Total,,,,189\n",
        f"```csv\n{TABLE}```\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_rows(tmp_path, saved):
    assert load(tmp_path, table=saved) == load(tmp_path)


@pytest.mark.parametrize(
    ("schema", "table", "message"),
    [
        (SCHEMA.replace("roles: [attribute]", "role: [attribute]"), TABLE, "did you mean 'roles'"),
        (SCHEMA, TABLE.replace("fare", "price"), "no column 'fare'"),
        (SCHEMA.replace("ferries.csv", "boats.csv"), TABLE, "boats.csv is missing"),
        (SCHEMA.replace("[attribute]", "[detail]"), TABLE, "lists its values"),
        (SCHEMA, TABLE.replace("7:00", "dawn"), "'dawn' is not a time"),
        (SCHEMA, TABLE.replace("7:00", "2026-03-01"), "'2026-03-01' is not a time"),
        (SCHEMA + "      port: {roles: [attribute]}", TABLE, "'port' is given twice"),
        (SCHEMA, "", "ferries.csv"),
        ("domains: [", TABLE, "cannot be read"),
    ],
)
def test_a_wrong_schema_or_table_is_named(tmp_path, schema, table, message):
    with pytest.raises(InputError, match=message):
        Ontology(load(tmp_path, schema, table))


@pytest.mark.parametrize("null", ["null", "~", ""])
def test_a_null_in_the_schema_is_no_text(tmp_path, null):
    schema = SCHEMA.replace("[attribute]", f"[attribute], label: {null}, default: {null}")
    assert load(tmp_path, schema) == load(tmp_path)


@pytest.mark.parametrize("fault", ["#DIV/0!", "#N/A", "NaN"])
def test_a_spreadsheets_error_is_no_value_to_tell_users(tmp_path, fault):
    assert load(tmp_path, table=TABLE.replace("1.5", fault)) == load(tmp_path, table=TABLE.replace("1.5", ""))

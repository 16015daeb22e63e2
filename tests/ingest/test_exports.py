import csv
import gzip
import io
import json
import random
from datetime import UTC, datetime, timedelta

import boto3
import polars as pl
import pytest
import xlsxwriter

from dialoop.core.errors import InputError
from dialoop.core.records import Corpus
from dialoop.core.settings.project import Project, Settings
from dialoop.ingest.exports.assembly import read_exports
from dialoop.ingest.proposal import propose

HEADER = ["conversation_id", "timestamp", "role", "text", "converted"]
START = datetime(2024, 3, 9, 14, 5, tzinfo=UTC)
CHATS = {
    "a": (1, ["Hi, I need a quote", 'Café; "très" bien. Your number?', "415-555-0132", "Thanks!"]),
    "b": (0, ["ok", "Anything else?", "ok", "Anything else?"]),
    "c": (0, ["How much is it", "It is $90."]),
}
ROWS = [
    [name, START + timedelta(days=7 * day, minutes=turn), ("customer", "agent")[turn % 2], text, outcome]
    for day, (name, (outcome, texts)) in enumerate(CHATS.items())
    for turn, text in enumerate(texts)
]
EXPECTED = [
    (name, role.replace("customer", "user"), text.replace("415-555-0132", "[PHONE]")) for name, _, role, text, _ in ROWS
]


def as_csv(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def respelt(column, spell, rows=ROWS):
    return [[spell(cell) if title == column else cell for title, cell in zip(HEADER, row, strict=True)] for row in rows]


def read(folder, content=None, name="chats.csv", mapping=None, **options):
    """As `init` proposes, with `mapping` on top."""
    if content is not None:
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    proposal = propose([str(folder)])
    settings = Settings(task="logs", data={"paths": proposal.paths}, mapping=proposal.mapping | (mapping or {}))
    return read_exports(Project(folder, settings), **options)


def said(intake):
    return intake.corpus.turns.select("conversation_id", "speaker", "text").rows()


def outcomes(intake):
    return intake.corpus.conversations["outcome"].to_list()


def counts(intake):
    return dict(intake.findings.tables[0].rows)


def times(pattern):
    return as_csv(respelt("timestamp", lambda time: time.strftime(pattern)))


MESSES = {
    "clean": as_csv(),
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t", lineterminator="\n"),
    "byte-order mark": "\ufeff" + as_csv(quoting=csv.QUOTE_ALL),
    "case": as_csv(respelt("role", str.upper), ["Conversation ID", "TIMESTAMP", "Role", "Text", "Converted?"]),
    "spaces": as_csv([[f" {cell}\u00a0 " for cell in row] for row in ROWS], [f" {title} " for title in HEADER]),
    "empty rows": "\n" + as_csv([[], *ROWS[:3], [""] * 5, *ROWS[3:], []]),
    "title": "Chat export, March\nExported by,Support\n\n" + as_csv(),
    "total": as_csv([*ROWS, ["Total", "", "", "", "4"]]),
    "pasted files": as_csv(ROWS[:4]) + as_csv(ROWS[4:]),
    "day first": times("%d/%m/%Y %H:%M"),
    "month first": times("%m/%d/%y %I:%M %p"),
    "dotted": times("%d.%m.%Y %H:%M:%S"),
    "month names": times("%a %b %d %H:%M:%S +0000 %Y"),
    "offset": as_csv(respelt("timestamp", lambda time: f"{time + timedelta(hours=2):%b %d %Y %H:%M} GMT+0200")),
    "milliseconds": as_csv(respelt("timestamp", lambda time: int(time.timestamp() * 1000))),
    "day and time": as_csv(
        [[row[0], f"{row[1]:%Y-%m-%d}", f"{row[1]:%H:%M}", *row[2:]] for row in ROWS],
        ["chat", "date", "time", *HEADER[2:]],
    ),
    "yes and no": as_csv(respelt("converted", ["No", "YES"].__getitem__)),
    "only successes": as_csv(respelt("converted", ["", "x"].__getitem__)),
    "outcome on one row": as_csv([[*row[:4], int(row[3] == "Thanks!")] for row in ROWS]),
    "unsorted": as_csv(random.Random(0).sample(ROWS, len(ROWS))),
    "newest first": as_csv(ROWS[::-1]),
    "repeated rows": as_csv([*ROWS, *ROWS[2:6]]),
    "split message": as_csv(
        [[*ROWS[0][:3], "Hi,", 1], ["a", START + timedelta(seconds=9), "customer", "I need a quote", 1], *ROWS[1:]]
    ),
}


@pytest.mark.parametrize("mess", MESSES)
def test_a_messy_file_gives_the_clean_result(tmp_path, mess):
    intake = read(tmp_path, MESSES[mess])
    assert said(intake) == EXPECTED
    assert outcomes(intake) == [1, 0, 0]
    assert intake.corpus.turns["sent_at"].to_list() == [row[1] for row in ROWS]


def transcripts(key, speaker, text, roles):
    return [
        {
            "id": name,
            "converted": bool(won),
            key: [{speaker: roles[at % 2], text: line} for at, line in enumerate(lines)],
        }
        for name, (won, lines) in CHATS.items()
    ]


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"remove_timezone": True, "default_date_format": "dd/mm/yy hh:mm"}) as book:
        chats, won = book.add_worksheet("Chats"), book.add_worksheet("Sales")
        for number, row in enumerate([["March"], [], HEADER[:4], *(row[:4] for row in ROWS)]):
            chats.write_row(number, 1, row)
        for number, row in enumerate([["Conversation ID", "Converted"], ["a", True]]):
            won.write_row(number, 0, row)
    return content.getvalue()


def formats():
    parquet, frame = io.BytesIO(), pl.DataFrame(ROWS, HEADER, orient="row")
    frame.write_parquet(parquet)
    openai = transcripts("messages", "role", "content", ("user", "assistant"))
    openai[0]["messages"][1:1] = [
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "1"},
    ]
    openai[1]["messages"][0]["content"] = [{"type": "text", "text": "ok"}, {"type": "image_url"}]
    rasa = [
        {"sender_id": it["id"], "slots": {"converted": it["converted"]}, "events": [{"event": "action"}, *it["events"]]}
        for it in transcripts("events", "event", "text", ("user", "bot"))
    ]
    return {
        "rows.parquet": parquet.getvalue(),
        "rows.jsonl": frame.write_ndjson(),
        "rows.json": json.dumps({"data": json.loads(frame.write_json())}),
        "array.ndjson": frame.write_json(),
        "rows.csv.gz": gzip.compress(as_csv().encode()),
        "book.xlsx": workbook(),
        "openai.jsonl": "\n".join(map(json.dumps, [*openai, openai[0]])),
        "sharegpt.json": json.dumps(transcripts("conversations", "from", "value", ("human", "gpt"))),
        "rasa.json": json.dumps(rasa),
    }


@pytest.mark.parametrize("name", formats())
def test_every_format_gives_the_same_corpus(tmp_path, name):
    intake = read(tmp_path, formats()[name], name)
    assert said(intake) == EXPECTED
    assert outcomes(intake) == [1, 0, 0]


def test_an_s3_prefix_is_read_without_a_copy(tmp_path, s3_bucket):
    for key, rows in (
        ("chats/1.csv", ROWS[:4]),
        ("chats/more/2.csv", ROWS[4:]),
        ("chats-old/3.csv", [["z", *ROWS[0][1:]]]),
    ):
        boto3.client("s3").put_object(Bucket=s3_bucket.removeprefix("s3://"), Key=key, Body=as_csv(rows).encode())
    proposal = propose([f"{s3_bucket}/chats"])
    settings = Settings(task="logs", data={"paths": proposal.paths}, mapping=proposal.mapping)
    assert said(read_exports(Project(tmp_path, settings))) == EXPECTED
    assert not list(tmp_path.iterdir())


def test_every_row_is_counted(tmp_path):
    extra = [ROWS[0], [], ["a", START, "system", "joined", 1], ["a", START, "agent", "", 1]]
    found = counts(read(tmp_path, "A title\n" + as_csv([*ROWS, *extra])))
    assert found.pop("Messages kept") == len(ROWS)
    assert list(found.values()) == [1] * 5


@pytest.mark.parametrize("stamp", [None, START])
def test_equal_words_are_no_repeat_without_a_time_of_their_own(tmp_path, stamp):
    assert said(read(tmp_path, as_csv(respelt("timestamp", lambda _: stamp)))) == EXPECTED


def test_message_ids_order_rows_that_have_no_time(tmp_path):
    rows = [[row[0], f"m{number + 8}", *row[2:]] for number, row in enumerate(ROWS)]
    header = ["conversation_id", "message_id", *HEADER[2:]]
    assert said(read(tmp_path, as_csv(sorted(rows * 2, key=lambda row: row[2]), header))) == EXPECTED


def test_a_joined_turn_keeps_its_first_position(tmp_path):
    assert read(tmp_path, MESSES["split message"]).corpus.turns["turn"].head(4).to_list() == [0, 2, 3, 4]


@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        (["$1,200", "0", "(5.50)"], [1200, 0, -5.5]),
        (["1.200,50 €", "0", "3,5"], [1200.5, 0, 3.5]),
        (["12", "pending", ""], [12, None, 0]),
        (["12", "0", "n/a"], [12, 0, None]),
    ],
)
def test_amounts_are_joined_from_a_second_file(tmp_path, cells, amounts):
    (tmp_path / "sales.csv").write_text(as_csv([*zip("abc", cells, strict=True), ["other", 7]], ["id", "paid"]))
    intake = read(tmp_path, as_csv([row[:4] for row in ROWS], HEADER[:4]))
    assert outcomes(intake) == amounts
    assert counts(intake)["Left out: outcomes of conversations that have no message"] == 1


def test_the_mapping_says_what_a_missing_outcome_means(tmp_path):
    assert outcomes(read(tmp_path, MESSES["only successes"], mapping={"missing_outcome": "unknown"})) == [1, None, None]


def test_young_conversations_are_set_aside_whatever_their_outcome(tmp_path):
    intake = read(tmp_path, as_csv(respelt("converted", lambda _: 1)), mapping={"outcome_window_days": 8})
    assert outcomes(intake) == [1, None, None]
    assert "2 conversations are too young" in intake.findings.notes[0]


def test_nothing_after_the_window_is_seen(tmp_path):
    rows = [[*row, START + timedelta(days=10) if row[4] else ""] for row in ROWS]
    end, content = START + timedelta(days=7, minutes=2), as_csv(rows, [*HEADER, "converted_at"])
    intake = read(tmp_path, content, mapping={"outcome_window_days": 0}, window_end=end)
    assert said(intake) == EXPECTED[:6]
    assert outcomes(intake) == [0, None]
    assert propose([str(tmp_path)]).mapping["outcome_window_days"] == 10


@pytest.mark.parametrize(
    ("speakers", "roles"),
    [
        (["visitor", "bot", "visitor", "agent"], ["user", "agent", "user", "human"]),
        (["customer", "agent", "customer", "human"], ["user", "agent", "user", "human"]),
        (["customer", "Ana", "customer", "Ben"], ["user", "agent", "user", "agent"]),
        (["USER", "SYSTEM", "USER", "SYSTEM"], ["user", "agent", "user", "agent"]),
    ],
)
def test_roles_are_told_from_their_names(tmp_path, speakers, roles):
    rows = [[*row[:2], speaker, *row[3:]] for row, speaker in zip(ROWS, speakers, strict=False)]
    assert read(tmp_path, as_csv(rows)).corpus.turns["speaker"].to_list() == roles


def test_replies_are_threaded(tmp_path):
    rows = [[5, False, "@ana Sorry!", 4], [4, True, "@shop It broke", 1], [9, True, "Hello", ""], [7, False, "Hi", 9]]
    rows = [[*row, START + timedelta(minutes=minute)] for row, minute in zip(rows, (1, 0, 2, 3), strict=True)]
    intake = read(tmp_path, as_csv(rows, ["tweet_id", "inbound", "text", "in_reply_to", "created_at"]))
    assert said(intake) == [
        ("1", "user", "It broke"),
        ("1", "agent", "Sorry!"),
        ("9", "user", "Hello"),
        ("9", "agent", "Hi"),
    ]


def test_a_name_that_was_given_is_taken_out_of_later_replies(tmp_path):
    texts = ["hi", "Your name?", "zorblat", "When suits you Zorblat?"]
    intake = read(tmp_path, as_csv([[*row[:3], text, 1] for row, text in zip(ROWS, texts, strict=False)]))
    assert intake.corpus.turns["text"].to_list()[2:] == ["[NAME]", "When suits you [NAME]?"]


def test_splits_follow_the_user_and_stay_when_data_grows(tmp_path):
    def splits(count):
        rows = [[f"c{n}", f"u{n % 50}", "customer", "hi"] for n in range(count)]
        return read(tmp_path, as_csv(rows, ["chat_id", "user_id", "role", "text"])).corpus.conversations

    few, many = splits(50), splits(200)
    assert set(many.select("user_id", "split").rows()) == set(few.select("user_id", "split").rows())
    assert many["split"].n_unique() == 3


def test_served_traffic_is_merged_and_the_forgotten_are_left_out(tmp_path):
    served = Corpus.from_rows(
        [{"conversation_id": name, "source": "served", "outcome": 0} for name in "ad"],
        [{"conversation_id": name, "turn": 1, "speaker": "agent", "text": "Hi", "propensity": 0.5} for name in "ad"],
    )
    intake = read(tmp_path, as_csv(), served=served, erased=lambda rows: rows["conversation_id"] == "b")
    assert said(intake) == [("a", "agent", "Hi"), *EXPECTED[8:], ("d", "agent", "Hi")]
    assert outcomes(intake) == [1, 0, 0]
    assert not intake.corpus.conversations["split"].has_nulls()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_csv(respelt("timestamp", lambda time: f"{time:%d/%m/%Y %H:%M}", ROWS[:4])), "line 2: .*mapping.dates"),
        (as_csv(respelt("converted", ["0", "1,200"].__getitem__)), "line 2, 3, 4, 5: .*mapping.decimal"),
        (as_csv(respelt("converted", ["maybe", "1"].__getitem__)), "'maybe' .*mapping.successes"),
        (as_csv([*ROWS, ["c", "soon", "agent", "Hi", 0]]), "line 12: 'soon' .* is not a time"),
        (as_csv([*ROWS, ["c", START, "robot", "Hi", 0]]), "line 12: .*'robot'"),
        (as_csv([*ROWS, ["", START, "agent", "Hi", 0]]), "line 12: a message has no conversation id"),
        (as_csv([*ROWS, ["a", START + timedelta(hours=1), "agent", "Hi", 5]]), "'a' has different outcomes"),
        (as_csv() + "c,2024-03-09,agent,Well, hello,0\n", "line 12 has 6 cells"),
        (as_csv()[: as_csv().index("très")], "line 3: .*cut short"),
        (as_csv(header=["who knows", *HEADER[1:]]), "needs mapping.conversation"),
        (as_csv().encode("cp1252"), "line 3: .*not UTF-8"),
        (as_csv([]), "holds no rows"),
        (as_csv([ROWS[3], [*ROWS[0][:2], *ROWS[1][2:]], ROWS[0], ROWS[2], *ROWS[4:]]), "order is unknown"),
    ],
    ids=range(13),
)
def test_what_is_ambiguous_or_broken_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("name", [name for name in formats() if name != "rows.jsonl"])
def test_a_truncated_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=name):
        read(tmp_path, formats()[name][:-30], name)


def test_a_misspelt_column_is_named(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'converted'"):
        read(tmp_path, as_csv(), mapping={"outcome": "convrted"})


@pytest.mark.parametrize(
    ("path", "conversations", "messages"),
    [
        ("chat_formats/rasa", 9, 33),
        ("chat_formats/openai/toy_chat_fine_tuning.jsonl", 5, 15),
        ("chat_formats/sharegpt", 500, 2000),
        ("chat_formats/support_csv", 27, 93),
        ("chat_formats/tau_bench", 200, 2870),
    ],
)
def test_public_exports_need_no_mapping(tmp_path, shared, path, conversations, messages):
    intake = read(shared / "data" / path)
    assert (len(intake.corpus.conversations), counts(intake)["Messages kept"]) == (conversations, messages)

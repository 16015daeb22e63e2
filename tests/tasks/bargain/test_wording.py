import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialoop.tasks.bargain.answers import AVAILABLE, UNKNOWN, answer
from dialoop.tasks.bargain.hearing import read
from dialoop.tasks.bargain.listing import Listing
from dialoop.tasks.bargain.menu import KINDS
from dialoop.tasks.bargain.wording import WRITTEN, fill, polish

SOFA = Listing.of(
    {
        "title": "Grey sofa",
        "description": [
            "Bought 3 years ago",
            "No stains, one scratch on a leg.",
            "Delivery for $40.",
            "Pets: call 415-555-0134",
        ],
        "list_price": 300,
    }
)


@pytest.mark.parametrize(
    ("kind", "text", "template"),
    [
        ("concede", "That is too low. i could do $ and throw in a lamp", "That is too low. I could do $."),
        ("concede", "It has a new motor. How about $", "How about $?"),
        ("concede", "Call me at 555 0134. I can do $. Or $.", "I can do $."),
        ("agree", "Sounds good!", "Sounds good. $ it is."),
        ("talk", "Hello! It is like new. Do you have any questions? I also", "Do you have any questions?"),
        ("concede", "$ is too low.", None),
        ("concede", "I can't do $.", None),
        ("concede", "I can do $ or #.", None),
        ("concede", "Deal, I accept $.", None),
        ("concede", "I'm asking $.", None),
        ("concede", "I can pay $.", None),
        ("concede", "The lowest I can go is $.", None),
        ("hold", "I can come down to $.", None),
        ("hold", "I can go as low as $.", None),
        ("agree", "How about $?", None),
        ("agree", "Ok. That is too low.", None),
        ("concede", "I do not think we can do $.", None),
        ("hold", "I got it for $.", None),
        ("talk", "Yes it is.", None),
        ("talk", "Would you do $?", None),
        ("talk", "Deal! Do you have any questions?", "Do you have any questions?"),
    ],
)
def test_a_reply_is_cut_down_to_what_fits_its_act(kind, text, template):
    assert polish(text, kind, True) == template


def test_only_a_bid_is_called_too_low():
    assert polish("That is too low. I can do $.", "concede", False) == "I can do $."


@pytest.mark.parametrize("kind", KINDS)
def test_the_written_replies_pass_the_checks_of_generated_ones(kind):
    assert [polish(text, kind, True) for text in WRITTEN[kind]] == list(WRITTEN[kind])


PIECES = [
    "I can do",
    "how about",
    "$",
    "#",
    "50",
    "fifty",
    "deal",
    "not",
    "too low",
    "me@x.io",
    ".",
    "?",
    ",",
    "free",
    "ok",
]


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=5), st.sampled_from(KINDS), st.integers(0, 4))
def test_whatever_is_generated_names_the_acts_price_and_no_other(pieces, kind, number):
    template = polish(" ".join([*pieces[:3], WRITTEN[kind][number], *pieces[3:]]), kind, True)
    if template:
        text = fill(template, 250)
        assert re.findall(r"\d+|fifty|[@#]|free", text) == ([] if kind == "talk" else ["250"])
        assert read(text, SOFA, own=300, theirs=200, buyer=False).price == (None if kind == "talk" else 250)


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("Is it still available?", AVAILABLE),
        ("What condition is the sofa in?", 'The listing says: "No stains, one scratch on a leg."'),
        ("How old is it?", 'The listing says: "Bought 3 years ago."'),
        ("Is it made of leather?", UNKNOWN),
        ("Do you deliver?", UNKNOWN),
        ("Any pets?", UNKNOWN),
        ("Would you take $?", ""),
        ("Hello there", ""),
    ],
)
def test_an_answer_quotes_the_listing_but_no_price_or_contact(question, said):
    assert answer(question, SOFA, numbers=True) == said


def test_no_number_is_quoted_beside_a_price():
    assert not re.search(r"\d", answer("How old is it?", SOFA, numbers=False))

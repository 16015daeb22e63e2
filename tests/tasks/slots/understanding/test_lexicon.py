import pytest

from dialoop.tasks.slots.understanding.lexicon import Lexicon

WORDS = {"a", "at", "the", "in", "food", "for", "want", "north", "cheat", "london"}


@pytest.fixture(scope="module")
def lexicon(town):
    return Lexicon(town, "user", WORDS)


@pytest.mark.parametrize(
    ("text", "place", "values"),
    [
        ("at 5 pm", "train/leave at", ["17:00"]),
        ("5.30pm or 0915", "train/leave at", ["17:30", "09:15"]),
        ("half past seven in the morning", "train/leave at", ["07:30"]),
        ("quarter to 8 tonight", "restaurant/book time", ["19:45"]),
        ("12am, noon, 5:16", "train/arrive by", ["00:00", "12:00", "05:16"]),
        ("Good evening, a train at 9:15", "train/leave at", ["09:15"]),
        ("Good morning, a table at 7", "restaurant/book time", ["19:00"]),
        ("7:30 or 1:30 or 10:45", "restaurant/book time", ["19:30", "13:30", "10:45"]),
        ("9 at night", "restaurant/book time", ["21:00"]),
        ("seven twenty-five or quarter to midnight", "train/leave at", ["19:25", "23:45"]),
        ("for three, 4-star", "hotel/stars", ["3", "4"]),
        ("Guest Houses", "hotel/type", ["guesthouse"]),
        ("north american food", "restaurant/area", []),
        ("itlaian food", "restaurant/food", ["italian"]),
        ("a cheat", "restaurant/price range", []),
        ("King's Cross", "train/destination", ["london kings cross"]),
        ("London", "train/destination", []),
        ("the acorn", "taxi/departure", ["acorn guest house"]),
    ],
)
def test_values_are_normalised_against_the_database(lexicon, text, place, values):
    place = tuple(place.split("/"))
    assert [each.readings[place] for each in lexicon.find(text) if place in each.readings] == values


@pytest.mark.parametrize(("text", "value"), [("a-1001", "A1001"), ("#1001", "A1001"), ("A1002", "A1002")])
def test_an_order_number_is_never_corrected_into_another(shop, text, value):
    (mention,) = Lexicon(shop, "user", WORDS).find(text)
    assert mention.readings["order", "order id"] == value

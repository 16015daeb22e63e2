from dialoop.simulators.slots.spoken.quoting import Quoting
from dialoop.tasks.slots.understanding.lessons import Lesson, setting


def test_a_sentence_is_reused_with_the_goals_values_unless_it_holds_others(town):
    def told(area):
        return [("inform", "hotel", "area", area), ("request", "hotel", "phone", "")]

    texts = ("Somewhere in the north, and its number?", "A cheap one in the north, and its number?")
    speaker = Quoting(town, [Lesson(text, told("north"), setting("hotel", [])) for text in texts])
    said = {speaker.say(told("west"), "hotel") for _ in range(40)}
    assert said == {f"Somewhere in the {area}, and its number?" for area in ("west", "western")}
    assert speaker.spoken == {"human": 80}
    assert "Somewhere" not in speaker.say(told("west"), "train")  # it does not name the new domain
    assert speaker.spoken["made up"] == 2

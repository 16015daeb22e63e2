"""The e-commerce bot on typed messages. The policy is the written rules; the reader is trained as a run trains it."""

from dataclasses import replace

import numpy as np
import pytest
from tests.jobs import run_step

from dialoop.agent.slots import SlotAgent
from dialoop.core.dialogue import Message
from dialoop.core.records import Corpus
from dialoop.core.settings.method import SimulatorSettings
from dialoop.policies.skills import SkillModel
from dialoop.simulators.slots.environment import SlotEnvironment
from dialoop.simulators.slots.goals import draw_goals
from dialoop.simulators.slots.spoken.dialogues import converse
from dialoop.simulators.slots.spoken.quoting import Quoting
from dialoop.steps.slots import understand
from dialoop.tasks.slots.features import SPACES
from dialoop.tasks.slots.generation.listening import Listening
from dialoop.tasks.slots.rules import WrittenRules

# Each conversation is "what is typed => what the reply must hold", with the pair left out where any reply will do.
CONVERSATIONS = {
    "small talk, then an order": "hey there => I can help with / wheres my order? => order number / a1005 => delayed"
    " / when does it get here and who's bringing it => Thursday and the carrier is the post / cool thanks => welcome"
    " / no => DONE",
    "a return in pieces": "I want to return my shoes / order A1014 => reason / too small / back on my credit card"
    " / i'll drop it in a locker => A1014, reason: too small, refund method: card, drop-off point: locker",
    "another one, by its place": "how are you today? => all is well / i need a warm red jumper => Birch jumper"
    " / how much => $50 / anything else? => or Kestrel jumper / the second => $33 / goodbye => DONE",
    "two orders at once": "I want to cancel order A1001 and also check when A1005 arrives"
    " / ordered by accident, refund to card => order number: A1001",
    "two errands at once": "return A1001 and exchange A1005 / too small, card, locker => also mentioned the exchange"
    " / yes => new size / large in red => order number: A1005, new size: large, new colour: red",
    "a change of mind": "looking for a jacket / actually no, a dress / green => Cedar dress"
    " / hmm make that black instead => Ember dress / what's the price => $122",
    "nonsense": "asdfgh => did not understand / flying monkey dishwasher / what is the square root of nine => HANDOFF",
    "haggling": "my parcel came damaged, this is a disgrace / A1018 => free delivery / qwerty => free delivery"
    " / no => 10% voucher / ok fine => settlement is confirmed",
    "an alias": "Can I exchange my shirt for a bigger size? / its A1019 / XL / navy => new size: extra large",
    "a wrong number, then the same again": "where is order B9999 => no such order / sorry A1021 => out for delivery"
    " / can i cancel it => If it is A1021 again / yes / changed my mind / bank => order number: A1021",
    "what the shop lacks": "do you sell hats? => shirt, jumper / a scarf then => Alder scarf / in pink => that colour"
    " / any colour / price? => $37",
    "digits alone": "I'd like to send back order 1033, it doesn't fit / way too big"
    " / store credit, post office => order number: A1033, reason: too large / how much do i get back? => $95",
    "a person": "i want to talk to a real person => HANDOFF",
    "typos, giving up": "retrun order A1044 / it's fualty => tell me the refund method / never mind => anything else"
    " / no thanks => DONE",
    "a name that lapses": "tell me about the alder jacket / does it have a warranty => 2 years"
    " / do you have a cheap wool scarf => Birch scarf",
    "no number to give": "where's my package / i dont know => cannot go on / i lost it => HANDOFF",
    "a question that starts nothing": "what's your return policy / A1001 => 14 days / how much would I get => $21",
    "everything at once": "I got the wrong item in order A1049 => free delivery / I want more than that => 10%"
    " / still not enough => 25% / deal => confirmed",
    "a refused value": "hi i want a cheap backpack not red => I recommend / say that again => I recommend"
    " / tell me more => the warranty is / thanks a lot => anything else",
    "another errand instead": "cancel A1069 / wait, no, I want to exchange it instead / yes"
    " / medium in green => Your exchange is confirmed",
}


@pytest.fixture(scope="module")
def assets(tmp_path_factory, shop, utterance_table):
    folder = tmp_path_factory.mktemp("assets")
    shop.schema.write(folder)
    np.save(folder / "embeddings.npy", utterance_table)
    Corpus.from_rows([], []).write(empty := tmp_path_factory.mktemp("corpus"))
    run_step(understand.run, {"schema": folder, "labelled": empty}, {"understanding": folder / "understanding"})
    return folder


def load(assets):
    return SlotAgent(assets, WrittenRules(), SkillModel(SPACES.phase_features, ["only"], [(0, 0)]), False)


@pytest.fixture(scope="module")
def bot(assets):
    return load(assets)


def talk(bot, *texts):
    memory = None
    for text in texts:
        (weighed,) = bot.consider([memory], [Message(text)])
        reply = bot.say(weighed, weighed.action)
        memory = reply.memory
        yield weighed, reply


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_a_typed_conversation_ends_sensibly(bot, name):
    typed, wanted = zip(*(turn.partition(" => ")[::2] for turn in CONVERSATIONS[name].split(" / ")), strict=True)
    replies = [f"{reply.text}{' DONE' * reply.done}{' HANDOFF' * reply.handoff}" for _, reply in talk(bot, *typed)]
    assert all(part in reply for part, reply in zip(wanted, replies, strict=True)), replies
    assert not any("DONE" in reply or "HANDOFF" in reply for reply in replies[:-1])


@pytest.mark.parametrize("refusal", ["not red", "no red please", "nothing red", "I'm not looking for red"])
def test_a_refused_value_is_no_constraint(bot, refusal):
    ((weighed, _),) = talk(bot, f"a cheap backpack, {refusal}")
    assert {value for *_, value in weighed.heard.acts if value} == {"cheap", "backpack"}


@pytest.mark.parametrize(
    "opening", ["don't cancel A1001", "I do not want to cancel A1001", "Can I still cancel A1001?"]
)
def test_a_refusal_or_a_question_cancels_nothing(bot, opening):
    ((weighed, reply),) = talk(bot, f"{opening} changed my mind, refund to my card")
    assert not any(act[0] == "book" for act in reply.acts)
    assert weighed.state.mask.sum() == 1  # so exploration cannot book either


def test_an_errand_that_is_only_implied_is_shown_before_it_is_booked(bot):
    ((_, reply),) = talk(bot, "I want to send back A1001, too small, card, locker")
    assert "this is about a return" in reply.text
    assert not any(act[0] == "book" for act in reply.acts)


def test_a_question_stays_with_its_errand_and_chooses_no_detail(bot):
    _, (weighed, _) = talk(bot, "cancel A1001", "How soon do I get paid back?")
    assert weighed.heard.acts == [("request", "cancellation", "refund time", "")]


@pytest.mark.parametrize("text", ["cancel order A1001 or A1005", "cancel order A1O01", "cancel order A1002"])
def test_a_doubtful_order_number_cancels_nothing(bot, text):
    replies = [reply for _, reply in talk(bot, text, "changed my mind, refund to my card")]
    assert not any(act[0] == "book" for reply in replies for act in reply.acts)


def test_a_second_order_is_not_returned_on_the_first_ones_details_unasked(bot):
    *_, (_, first), (_, second) = talk(bot, "return A1001", "too small, card, locker", "return A1005")
    assert ("confirmed" in first.text, second.action) == (True, "confirm")


@pytest.mark.parametrize("text", ["x" * 10_000, "🙂", "İ" * 300, "{0} [1] (", ". . .", "1 " * 400, "\x00"])
def test_odd_text_gets_a_reply_and_changes_nothing(bot, text):
    ((weighed, reply),) = talk(bot, text)
    assert reply.text
    assert not reply.done
    assert not any(value for *_, value in weighed.heard.acts)


def test_text_leaves_the_state_of_the_acts_that_it_was_stored_with(bot):
    ((read, reply),) = talk(bot, "Where is order A1005? Write to kim@example.com")
    (sent,) = bot.consider([None], [Message(acts=read.heard.acts)])
    np.testing.assert_array_equal(read.state.features, sent.state.features)
    assert "delayed" in reply.text
    assert "kim@" not in repr(read.heard)


def test_acts_come_before_text_and_load_no_encoder(assets):
    bot, act = load(assets), ("inform", "order", "order id", "A1001")
    assert bot.consider([None], [Message("cancel order A1005", [act])])[0].heard.acts == [act]
    assert "reader" not in vars(bot.ears)


def test_users_who_speak_held_out_wordings_succeed_unless_the_words_fail_them(bot, shop, utterance_table):
    class Mumbling:
        consider = bot.consider

        def say(self, deliberation, action):
            return replace(bot.say(deliberation, action), text="Hmm.")

    def success(agent, count):
        goals = draw_goals(shop, [], SimulatorSettings(), count, 1)
        environment = SlotEnvironment(shop.db, utterance_table, goals, SimulatorSettings(), count, 1)
        return converse(environment, agent, Quoting(shop, []), Listening(shop), 1)[0]["success"].mean()

    assert success(bot, 100) > 0.7
    assert success(Mumbling(), 20) == 0

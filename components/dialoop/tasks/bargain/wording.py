"""What the bot may say. A generated reply is cut down to the sentences that fit its act, or else dropped.

The sentences that fit are a closed grammar. It has no numbers, names, contact details, promises or claims about the
item, so whatever a buyer leads the language model to write, none of these can be said.
"""

import re

from dialoop.tasks.bargain.listing import write_price
from dialoop.tasks.bargain.menu import Kind
from dialoop.tasks.bargain.prices import PRICE

_SENTENCE = re.compile(r"[^.!?]+[.!?]*")
_TAIL = re.compile(r"(?<=\$)(?:,| (?:and|if|but|with|for|since|because|as|which|a month|per|plus|cash|so|that)\b).*")
_GREETING = re.compile(r"^(?:hi|hello|hey|great)(?: there)?,? ", re.I)
_QUESTION = re.compile(r"(?:^|, |but )(?:how|what|would you|could you|can you|can we|do you|is there)\b")

_WE = (
    r"(?:i (?:think|guess|suppose) (?:that )?)?(?:(?:i|we) (?:can|could|would|will)|i'll|i'd|"
    r"(?:i am|i'm|i would be|i'd be|i will be) (?:willing|able|happy) to) (?:probably )?"
)
_TAKE = r"(?:do|take|offer|go to|do (?:it|that) for|make it|sell it (?:for|at)|let it go for)"
_DROP = r"(?:(?:go|come) down to|(?:lower|drop|reduce) (?:it|the price) to|meet you at)"
_SUGGEST = r"(?:how about|what about|(?:would|could|can) (?:you|we) (?:be willing to )?(?:do|consider|go to)) \$"
_ASK = (
    r"(?:(?:i am|i'm|we are) (?:asking|asking for|looking for|selling it for|(?:looking|trying) to (?:get|"
    r"sell it for))|(?:the|my) (?:asking )?price is|i (?:need|(?:would like|was hoping|want) to (?:get|"
    r"sell it for))) \$"
)
_REGRET = (
    r"(?:that(?:'s| is) (?:just |way |a little |a bit |pretty |really )?(?:too )?low|i can(?:'t|not) (?:go that low|"
    r"do that)|i appreciate (?:the|your) offer)"
)
_SORRY = r"(?:(?:i'm |i am )?sorry|i understand|i see|well)"
_ASSENT = r"(?:(?:that )?sounds (?:good|great|fair)(?: to me)?|that works(?: for me)?|(?:it's a )?deal)"
_OKAY = r"(?:(?:ok|okay|alright|sure|yes|well),? )?"
_LEAD = rf"(?:{_SORRY},? (?:but )?)?(?:{_REGRET}(?:,|,? but) )?"
# By kind: the sentence that a reply ends on, and one that may come before it.
_GRAMMAR: dict[Kind, tuple[str, str]] = {
    "talk": (
        r"(?:do you have )?any (?:other )?questions(?: about it| for me)?|what would you like to (?:know|offer)|"
        r"what(?: is|'s) your (?:budget|offer)|what (?:price )?(?:do|did) you have in mind|"
        r"(?:what|how much) (?:are you|would you be) (?:willing|looking) to (?:pay|offer|spend)",
        r"thank(?:s| you) for your interest",
    ),
    "hold": (rf"{_LEAD}{_ASK}", f"{_SORRY}|{_LEAD}{_REGRET}"),
    "concede": (rf"{_LEAD}(?:{_WE}(?:{_TAKE}|{_DROP}) \$|{_SUGGEST}|how does \$ sound)", f"{_SORRY}|{_LEAD}{_REGRET}"),
    "agree": (
        rf"{_OKAY}(?:{_ASSENT}, )?(?:(?:{_WE}(?:do|take|accept|let it go for)|let's do) \$|"
        r"\$ (?:it is|(?:works|sounds good|is fine)(?: (?:for|to) me)?))",
        _OKAY + _ASSENT,
    ),
}

WRITTEN: dict[Kind, tuple[str, ...]] = {  # for when too few generated replies fit
    "talk": (
        "What price did you have in mind?",
        "What would you like to offer?",
        "Do you have any questions?",
        "What is your budget?",
        "What would you like to know?",
    ),
    "hold": ("I'm asking $.", "My price is $.", "I need $.", "I would like to get $.", "I'm looking for $."),
    "concede": ("I can do $.", "How about $?", "I could go down to $.", "Would you do $?", "I can come down to $."),
    "agree": ("Okay, I can do $.", "Alright, $ it is.", "$ works for me.", "Let's do $.", "Sure, I'll take $."),
}
HELLO, CONFIRM = "Hi!", "Do you accept?"
ACCEPTED, REJECTED = "Deal: I accept your offer of $. Thank you!", "Sorry, I have to turn that down. Good luck looking."
SETTLED, FAREWELL = "Great, it's settled. Thank you!", "No problem. Thanks for looking, and goodbye."
OVERBID = "That is more than I'm asking, and my price stands. Shall we go ahead?"


def polish(text: str, kind: Kind, after_bid: bool) -> str | None:
    """The reply as a template: with one PRICE, which is the speaker's own, or with none in plain talk."""
    (main, lead), before = _GRAMMAR[kind], list[str]()
    for sentence in _SENTENCE.findall(text.replace("\u2019", "'")):
        bare = _GREETING.sub("", _TAIL.sub("", " ".join(sentence.split()))).rstrip(".!?, ").lower()
        if not after_bid and re.search(_REGRET, bare):
            continue
        if re.fullmatch(main, bare):
            return " ".join([*([] if re.search(_REGRET, bare) else before), _written(bare, kind)])
        if re.fullmatch(lead, bare):
            before = [_written(bare, "agree")]
    return f"{before[0]} {PRICE} it is." if kind == "agree" and before else None


def fill(template: str, price: float | None) -> str:
    """No separator of thousands, which a buyer's program could take for the end of the number."""
    return template if price is None else template.replace(PRICE, f"${write_price(price)}")


def _written(bare: str, kind: Kind) -> str:
    asks = kind == "talk" or _QUESTION.search(bare)
    return re.sub(r"^.|\bi\b", lambda letter: letter[0].upper(), bare) + ("?" if asks else ".")

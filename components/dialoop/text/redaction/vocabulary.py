"""What the finders share: the kinds of detail, the words that announce each, and which words are ordinary."""

import re
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

KINDS = ("phone", "email", "messenger", "card", "order", "account", "name", "address")
Asked = frozenset[str]  # the kinds that the other side has just asked for

HAN = "\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces, whose characters never continue an id or a Latin name
LETTER = rf"[^\W\d_{HAN}]"
ALNUM = rf"[^\W_{HAN}]"
START, END = rf"(?<![^\W{HAN}])(?<!\[)", rf"(?![^\W{HAN}])"  # of a word; a placeholder's is no word
MESSENGERS = (
    "we ?chat|weixin|wx|vx|qq|telegram|tg|whats ?app|skype|signal|viber|kakao(?:talk)?|discord|instagram|insta|ig|"
    "snap(?:chat)?|messenger|facebook|fb|twitter|tiktok|zalo|line(?= id)|(?<=my )handle"
)
_CUES = {
    "phone": (
        "(?:tele|cell ?)?phone|tel|ph|mobile|cell|landline|call(?:back)?|ring|text|sms|reach|contact|whats ?app|"
        "(?:my|your|best|good|a) number|tel[eé]fono|telefon|handy",
        "电话|手机|联系方式|号码",
    ),
    "email": ("e-?mail|correo", "邮箱|邮件"),
    "messenger": (MESSENGERS.replace("whats ?app|", "") + "|handle", "微信|威信|扣扣"),
    "card": ("card|visa|mastercard|amex|cvv|cvc|security code|end(?:s|ing) (?:in|with)|last (?:4|four)", "卡号|信用卡"),
    "order": (
        "order|booking|reservation|reference|ref|confirmation|tracking|invoice|ticket|case|receipt|shipment|parcel|"
        "package|claim|rma|transaction|pedido|bestellnummer",
        "订单|单号",
    ),
    "account": (
        "account|acct|a/c|iban|routing|sort code|(?:customer|client|user|member|membership|policy) ?(?:id|number|no)|"
        "username|login|password|pin|ssn|social security|passport|licen[cs]e|id",
        "账号|帐号|账户|身份证",
    ),
    "address": ("(?<!mail )address|zip(?: ?code)?|post(?:al)? ?code", "地址|住址"),
}
_CUE = re.compile(  # for text in lower case
    r"(?<![a-z\[])(?:"
    + "|".join(f"(?P<{kind}>(?:{latin})(?![a-z])|{han})" for kind, (latin, han) in _CUES.items())
    + ")"
)
_NAME_QUESTION = re.compile(
    r"\b(?:(?:your|ur|full|first|last|what|which|a|whose) (?:good )?(?:sur)?names?\b(?! of)|name,? please|name\?|"
    r"who (?:am i|i am|i'm|do i have the pleasure)|whom am i|who(?:'s| is) this|(?:i|we) (?:call|address) you\?|"
    r"who (?:should|shall|do) (?:i|we|they) ask for)|贵姓|姓名|称呼|名字"
)
_LOOK_BACK = 48


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


FUNCTION_WORDS = words(
    """a about after again all already also am an and any anyone anything are as at back be because been before being
    both but by bye can can't cannot cant could did didn't do does doesn't don't dont down each either else even
    ever everyone few fine for from get go going good got great had has have he hello her here hey hi him his how
    i i'd i'll i'm i've if im in into is isn't it it's its just later let let's like lol maybe me might more most
    much must my nah need never no none nope nor not nothing now of off oh ok okay on only or other our out over
    per please pls rather really right same she should so some someone something sorry still such sure than thank
    thanks that that's the their them then there these they this those thx till to today tomorrow tonight too u um
    under until up ur us very via want was we we're well were what what's when where which while who why with
    won't would wow yeah yep yes yet you you're your"""
)
_ORDINARY = words(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december jan feb mar apr jun jul aug sep sept oct nov dec mon tue wed thu fri sat
    sun christmas easter english american british french german spanish italian chinese indian mexican european
    asian african canadian christian america africa asia india china france georgia israel jordan kenya syria visa
    amazon apple google android alexa siri sir madam miss team folks guys buddy mate dude bro bot assistant
    support anonymous private unknown asap urgent awesome alright anytime cheers hmm haha will mark bill grant
    rose hope faith joy grace chase chance drew pat rob sue ray dawn summer autumn max penny lane miles cash king
    prince royal star sunny sandy rusty dusty crystal amber jade ruby pearl ivy holly cherry ginger olive honey
    angel charity destiny harmony unity trinity precious patience liberty justice mercy merry bonnie frank earnest
    noble major junior guy gene art van won dean hunter mason porter cooper carter taylor page reed wade lance
    chip cliff clay brook heath dale glen forest stone storm sky golden diamond sterling price quote estimate
    deluxe premium standard basic ideal lovely curious unsure goodbye id theres don japanese danish flexible okey
    gotcha whats wifi online offline email phone mobile telegram signal messenger preferred"""
)
_NAME_LOCALES = words(
    "en en_GB en_IE en_IN en_KE en_NG en_NZ en_PK en_US es_ES es_MX pt_BR fr_FR de_DE it_IT nl_NL pl_PL sv_SE tr_TR"
)


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    value: str = ""  # what to capture, where that is not the text as it stands


def asked_for(question: str) -> Asked:
    """The kinds of detail that a message mentions, and that its answer may therefore give bare."""
    question = question.lower()
    kinds = {str(cue.lastgroup) for cue in _CUE.finditer(question)}
    return frozenset(kinds | {"name"} if _NAME_QUESTION.search(question) else kinds)


def announced(text: str, position: int) -> tuple[str | None, str]:
    """The kind that the nearest cue before `position` announces, and the text between the two."""
    before = text[max(0, position - _LOOK_BACK) : position].lower()
    cues = list(_CUE.finditer(before))
    if not cues:
        return None, ""
    cue = cues[-2] if len(cues) > 1 and cues[-1][0] == "id" and cues[-1].start() - cues[-2].end() < 2 else cues[-1]
    between = before[cue.end() :]
    return (None, "") if "[" in between else (cue.lastgroup, between)


def is_ordinary(word: str) -> bool:
    """Whether a word in lower case is everyday English, allowing for its ending."""
    known = _ordinary_words()
    return word in known or any(
        word.endswith(ending)
        and len(stem := word.removesuffix(ending)) > 2
        and not known.isdisjoint((stem, stem + "e"))
        for ending in (("ing", "ed", "ly") if word in given_names() else ("s", "es", "'s", "ing", "ed", "ly", "er"))
    )


@cache
def _ordinary_words() -> frozenset[str]:
    lorem = _faker("lorem", "en_US")
    listed = [*lorem.word_list, *(word for part in lorem.parts_of_speech.values() for word in part)]
    return FUNCTION_WORDS | {word.lower() for word in (*listed, *_ORDINARY)}


@cache
def given_names(locales: frozenset[str] = _NAME_LOCALES) -> frozenset[str]:
    return frozenset(name.lower() for locale in locales for name in _faker("person", locale).first_names)


@cache
def surnames(locales: frozenset[str] = _NAME_LOCALES) -> frozenset[str]:
    return frozenset(name.lower() for locale in locales for name in _faker("person", locale).last_names)


def _faker(subject: str, locale: str) -> Any:
    return import_module(f"faker.providers.{subject}.{locale}").Provider

"""What a person should check in a wording before customers get it."""

import re

_FLAGS = {
    "price": (
        r"[$€£¥₹] ?\d|\d ?(?:[$€£元块]|dollars?|bucks|euros?|pounds?|cents?|usd|eur|gbp)|\b(?:usd|eur|gbp) ?\d|"
        r"\b(?:dollars|bucks|euros)\b|\b(?:costs?|prices?|rates?|fees?|charges?|starts? (?:at|from))\b[^.?!]{0,30}\d|"
        r"\d[^.?!]{0,12}\b(?:per|an?) (?:hour|day|night|week|month|visit|room)\b"
    ),
    "discount": (
        r"\d ?%|\b(?:percent|discount\w*|coupons?|promo\w*|vouchers?|rebates?|on sale|half[ -]price|special offer|"
        r"(?<!feel )(?<!you )free(?! (?:slot|time|spot|day)s?\b)|"
        r"no (?:extra )?(?:charge|cost)|waive\w*)\b|\d off\b|[打\d]折|折扣|优惠|免费"
    ),
    "date": (
        r"\b(?:today|tonight|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|weekend|january|february|march|"
        r"april|june|july|august|september|october|november|december|(?:this|next) (?:week|month|morning|afternoon|"
        r"evening)|same[ -]day|(?:within|in) (?:\w+[ -]){1,3}(?:minutes?|hours?|days?|weeks?))\b|\bmay \d|"
        r"\b\d\d?(?::\d\d| ?[ap]m\b|/\d|(?:st|nd|rd|th)\b)|\d{4}-\d\d|[今明后]天|[周期][一二三四五六日末]|\d[月日点]"
    ),
    "promise": (
        r"\b(?:guarantee\w*|promise\w*|warrant\w*|refund\w*|money[ -]back|insured|assured?|no obligation|"
        r"(?:we|i|they|someone|somebody|colleague|team|manager|specialist)(?:'ll| will| shall)|"
        r"will (?:call|contact|be|send|arrive|get)|you(?:'ll| will) (?:get|receive|hear))\b|保证|承诺|一定|退款|会联系"
    ),
}
_PATTERNS = {flag: re.compile(pattern, re.I) for flag, pattern in _FLAGS.items()}
_CONTACT = re.compile(
    r"\b(?:(?:tele|cell ?)?phone|mobile|cell|e-?mail|whats ?app|we ?chat|telegram|skype|messenger|"
    r"contact (?:info\w*|details?)|(?:your|ur|a|best|good|which|what|contact|callback) (?:number|contact)(?! of)|"
    r"(?:can|could|may|do|should|to) (?:\w+ ){0,2}(?:reach|contact|call|text) you)\b|电话|手机|微信|邮箱|联系方式",
    re.I,
)
_ASKING = re.compile(
    r"[?\uff1f]|\b(?:please|leave|share|give|send|drop|provide|type|enter|need|tell|let (?:me|us) have)\b|请|留|给|加",
    re.I,
)
_NOT_THEIRS = re.compile(
    r"\b(?:thanks? (?:you )?for|(?:our|their|its|the(?! best)) (?:phone|e-?mail|contact))\b|\[(?:PHONE|EMAIL)\]", re.I
)


def flags(wording: str) -> list[str]:
    """Which of price, discount, date and promise it states."""
    return [flag for flag, pattern in _PATTERNS.items() if pattern.search(wording)]


def asks_for_contact(text: str) -> bool:
    sentences = re.split(r"(?<=[.!?]) ", text)
    return any(_CONTACT.search(part) and _ASKING.search(part) and not _NOT_THEIRS.search(part) for part in sentences)

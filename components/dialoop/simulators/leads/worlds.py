"""The built-in worlds: who the customers are, and how the logging agents behave."""

from dataclasses import replace

from dialoop.simulators.leads.dynamics import Kind, LeadWorld, Reply

# The chances of questions are in the order price, when, trust, how, privacy.
_LOCAL = LeadWorld(
    kinds=(
        Kind("thrifty", 0.3, {"discount": 2, "ask_job": 1, "upsell": -2},
             (0.3, 0.05, 0.05, 0.1, 0), threshold=3, leaves=0.04, opens_with=Reply.price),
        Kind("hurried", 0.25, {"ask_time": 1, "slots": 1, "chat": -1, "explain": -1},
             (0.1, 0.3, 0, 0, 0), threshold=2.2, leaves=0.1),
        Kind("careful", 0.25, {"credentials": 2, "explain": 1, "discount": -1},
             (0.05, 0, 0.3, 0.15, 0), threshold=3.2, leaves=0.04),
        Kind("browsing", 0.2, {"ask_job": 2, "discount": 1, "upsell": -1},
             (0.2, 0.05, 0, 0.15, 0), threshold=3, leaves=0.08, messenger=True),
    ),
    habits={
        "quote": 0.6, "slots": 0.6, "credentials": 0.7, "explain": 0.7, "privacy": 0.3, "ask_job": 1.1, "ask_time": 0.8,
        "discount": 0.7, "ask_phone": 1.3, "ask_messenger": 0.5, "chat": 0.8, "upsell": 0.7, "goodbye": 0.4,
    },
    attentive=5,
    keen=0.05,
)  # fmt: skip

_WARY = LeadWorld(
    kinds=(
        Kind("thrifty", 0.2, {"quote": 1, "discount": 1, "privacy": 1},
             (0.3, 0, 0.1, 0.1, 0), threshold=3.4, leaves=0.03, opens_with=Reply.price, messenger=True),
        Kind("hurried", 0.15, {"slots": 2, "ask_job": -1, "upsell": -1},
             (0.15, 0.2, 0.1, 0, 0), threshold=2.8, leaves=0.07, opens_with=Reply.when),
        Kind("careful", 0.45, {"credentials": 1, "explain": 1, "privacy": 2},
             (0.1, 0, 0.2, 0.2, 0), threshold=3.8, leaves=0.03),
        Kind("browsing", 0.2, {"explain": 2, "ask_job": 1, "ask_time": -1},
             (0.15, 0, 0.15, 0.1, 0), threshold=3.2, leaves=0.05, messenger=True),
    ),
    habits={
        "quote": 0.7, "slots": 0.7, "credentials": 0.6, "explain": 0.6, "privacy": 0.5, "ask_job": 0.9, "ask_time": 0.9,
        "discount": 0.6, "ask_phone": 1.1, "ask_messenger": 0.7, "chat": 0.6, "upsell": 0.5, "goodbye": 0.3,
    },
    attentive=8,
    keen=0.03,
    irritation=0.17,
    turns=9,
)  # fmt: skip

_BRISK = LeadWorld(
    kinds=(
        Kind("thrifty", 0.25, {"ask_job": 2, "quote": 1, "credentials": -1, "chat": -1},
             (0.2, 0.1, 0, 0, 0.1), threshold=2.6, leaves=0.09, opens_with=Reply.price),
        Kind("hurried", 0.4, {"ask_time": 2, "credentials": 1, "ask_job": -1, "discount": -1},
             (0, 0.35, 0.1, 0, 0), threshold=2.5, leaves=0.12, messenger=True),
        Kind("careful", 0.15, {"explain": 2, "ask_job": 1, "slots": -1, "upsell": -2},
             (0.1, 0, 0.35, 0, 0.1), threshold=3.3, leaves=0.06),
        Kind("browsing", 0.2, {"discount": 2, "slots": 1, "privacy": -1},
             (0.25, 0, 0, 0.2, 0), threshold=2.8, leaves=0.13),
    ),
    habits={
        "quote": 1.0, "slots": 0.5, "credentials": 0.9, "explain": 0.5, "privacy": 0.3, "ask_job": 0.8, "ask_time": 0.6,
        "discount": 0.9, "ask_phone": 1.8, "ask_messenger": 0.8, "chat": 1.0, "upsell": 0.4, "goodbye": 0.6,
    },
    attentive=6,
    keen=0.08,
    slope=1.8,
    ceiling=0.9,
    irritation=0.2,
    turns=6,
)  # fmt: skip

# No setting of a learner was chosen on this world. Keep it so. Order matters here, which it does in no other, one kind
# of customer is rare, and the agents are fond of what does not work.
_ORDERLY = LeadWorld(
    kinds=(
        Kind("thrifty", 0.35, {"quote": 1, "discount": 2, "privacy": 1, "credentials": -1, "chat": -1},
             (0.1, 0.1, 0, 0.2, 0), threshold=3, leaves=0.05, messenger=True),
        Kind("hurried", 0.1, {"ask_time": 1, "slots": 2, "explain": -2},
             (0.2, 0, 0.1, 0, 0), threshold=2, leaves=0.08, opens_with=Reply.trust),
        Kind("careful", 0.3, {"ask_job": 1, "explain": 2, "quote": 1, "discount": -2},
             (0, 0.15, 0.15, 0, 0.1), threshold=3.4, leaves=0.03),
        Kind("browsing", 0.25, {"credentials": 1, "ask_time": 1, "slots": 1, "quote": -1},
             (0, 0, 0.2, 0.2, 0), threshold=2.4, leaves=0.07, opens_with=Reply.how, messenger=True),
    ),
    habits={
        "quote": 0.9, "slots": 0.7, "credentials": 0.5, "explain": 0.7, "privacy": 0.4, "ask_job": 0.9, "ask_time": 0.8,
        "discount": 1.0, "ask_phone": 1.2, "ask_messenger": 0.6, "chat": 1.1, "upsell": 0.3, "goodbye": 0.2,
    },
    attentive=7,
    keen=0.04,
    slope=1.1,
    ceiling=0.75,
    irritation=0.1,
    turns=10,
    needs={"discount": "quote", "slots": "ask_time", "explain": "ask_job"},
)  # fmt: skip

WORLDS = {
    "local": _LOCAL,
    "wary": _WARY,
    "brisk": _BRISK,
    "orderly": _ORDERLY,
    "cued": replace(_LOCAL, keen=0.15, cue=5),  # the agents can tell who is keen, and ask them sooner
}

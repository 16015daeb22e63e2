"""Made-up negotiations in CraigslistBargain's format, and a bank that needs no encoder."""

import zlib
from random import Random

import numpy as np

from dialoop.tasks.bargain.bank import Bank, Entry


class HashEncoder:
    def encode(self, texts):
        rows = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=24) for text in texts]
        return np.array(rows, np.float32).reshape(len(texts), 24)


def toy_bank():
    entries = [Entry("Would you take $?", True, "concede", "That is too low. I can do $.")]
    return Bank.fit(HashEncoder(), entries, [str(number) for number in range(50)])


def dialogue(uuid, events, title="Lamp", price=100):
    """An event is (agent, action, data); agent 0 is the buyer."""
    item = {"Title": title, "Description": ["Works well."], "Category": "furniture", "Price": price}
    return {
        "uuid": uuid,
        "scenario": {"kbs": [{"personal": {"Role": role}, "item": item} for role in ("buyer", "seller")]},
        "events": [{"agent": agent, "action": action, "data": data} for agent, action, data in events],
    }


def toy_dialogues(count, seed=0):
    """A buyer bids 62. It leaves if told 100, takes 89 or less, and answers anything between with a last bid of 70.

    So the best reply is the menu's 89. The logged sellers mostly split the difference, or give in.
    """
    random, found = Random(seed), []
    for number in range(count):
        price = random.choices([100, 95, 89, 81, 62], [2, 4, 2, 9, 3])[0]
        events = [(0, "message", "Would you take $62?"), (1, "message", f"I can do ${price}.")]
        if price == 100:
            events += [(0, "quit", None)]
        elif price == 95 and number % 2:
            events += [
                (0, "offer", {"price": 70}),
                (1, "message", f"${random.choice([95, 92, 88, 82])}?"),
                (0, "quit", None),
            ]
        elif price == 95:
            events += [(0, "offer", {"price": 70}), (1, "accept", None)]
        else:
            events += [(0, "offer", {"price": price}), (1, "accept", None)]
        found.append(dialogue(f"C_{number}", events, f"Lamp {chr(65 + number % 26)}{chr(97 + number // 26 % 2)}"))
    return found

"""How often simulated live tests, read after every batch of 200 users, give each answer.

python benchmarks/live_tests.py [--tests 1000] [--seed 0]
"""

import argparse

import numpy as np
from scipy.stats import binomtest

from dialoop.evaluation.sequences import difference_sequence, split_is_broken

USERS, BATCH, ALPHA = 40_000, 200, 0.05
# name, the champion's rate, the challenger's, the declared share, and how many of the challenger's users are lost
CASES = (
    ("A/A at 20%", 0.2, 0.2, 0.5, 0),
    ("A/A at 1%, 5% canary", 0.01, 0.01, 0.05, 0),
    ("22% against 20%", 0.2, 0.22, 0.5, 0),
    ("10% against 20%", 0.2, 0.1, 0.5, 0),
    ("A/A, one arm loses 10% of users", 0.2, 0.2, 0.5, 0.1),
)


def simulate(random, champion, challenger, share, lost):
    """Whether any look showed a win, harm or a broken split, and the users at the first decision."""
    treated = random.random(USERS) < share
    treated = treated[~treated | (random.random(USERS) >= lost)]
    converted = random.random(len(treated)) < np.where(treated, challenger, champion)
    looks = np.arange(BATCH, len(treated) + 1, BATCH)
    band = difference_sequence(converted.astype(float), treated, share, looks, ALPHA)
    counts = zip(np.cumsum(treated)[looks - 1].tolist(), looks.tolist(), strict=True)
    decided = looks[(band.low > 0) | (band.high < 0)]
    broken = any(split_is_broken(*count, share) for count in counts)
    return (band.low > 0).any(), (band.high < 0).any(), broken, decided[0] if len(decided) else np.inf


def rate(flags):
    low, high = binomtest(int(flags.sum()), len(flags)).proportion_ci()
    return f"{flags.mean():.1%} ({low:.1%} to {high:.1%})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(f"{'case':<34}{'wins':<28}{'withdrawn':<28}{'split flagged':<28}median users to a decision")
    for number, (name, *case) in enumerate(CASES):
        random = np.random.default_rng([arguments.seed, number])
        won, harmed, broken, users = np.array([simulate(random, *case) for _ in range(arguments.tests)]).T
        median = np.quantile(users, 0.5, method="lower")
        needed = f"{median:,.0f}" if np.isfinite(median) else "none"
        print(f"{name:<34}{rate(won):<28}{rate(harmed):<28}{rate(broken):<28}{needed}")

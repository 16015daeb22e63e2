"""Updates a CPU-second of Double DQN and discrete CQL, beside d3rlpy's `fit`.

    uv run --with d3rlpy python -m benchmarks.offline_updates [--updates 500] [--repeats 3]

Both sides have one thread, 384 inputs, two layers of 256, 20 actions, batches of 256, Adam and a target network that is
copied every 100 updates. One action pays in each state; the share of new states in which it is picked shows that both
learn.
"""

import argparse
import logging
import time
from functools import partial

import d3rlpy
import numpy as np
import structlog
import torch

from dialoop.learning.offline.descent import Schedule, descend
from dialoop.learning.offline.dqn import Batch, Objective, dqn_loss
from dialoop.policies.values import ValuePolicy
from dialoop.text.hardware import has_bf16, reproducible

ROWS, INPUTS, HIDDEN, ACTIONS, LENGTH = 50_000, 384, 256, 20, 5
BATCH, RATE, GAMMA, PERIOD, ALPHA = 256, 1e-3, 0.9, 100, 0.02


def states(count, random):
    paying = random.integers(ACTIONS, size=count)
    return (np.eye(ACTIONS, INPUTS)[paying] + random.normal(0, 0.05, (count, INPUTS))).astype(np.float32), paying


def ours(precision, cql, features, action, reward, last, updates):
    following, discount = np.arange(ROWS) + ~last, (GAMMA * ~last).astype(np.float32)
    features, *columns, following = map(torch.from_numpy, (features, action, reward, discount, following))
    objective, mask = Objective(conservatism=ALPHA * cql, temperature=1), torch.ones(BATCH, ACTIONS, dtype=torch.bool)

    def loss(online, target, rows):
        now, after = features.index_select(0, rows), features.index_select(0, following[rows])
        return dqn_loss(online, target, Batch(now, *(column[rows] for column in columns), after, mask), objective)

    schedule = Schedule(updates, BATCH, RATE, decay=0, averaging=1.0, period=PERIOD, precision=precision)
    began = time.process_time()
    network, _ = descend(ValuePolicy(INPUTS, ACTIONS, HIDDEN), loss, ROWS, schedule, 0)
    return time.process_time() - began, lambda new: network(torch.from_numpy(new))[0][0].argmax(1).numpy()


def peer(cql, features, action, reward, last, updates):
    config = partial(d3rlpy.algos.DiscreteCQLConfig, alpha=ALPHA) if cql else d3rlpy.algos.DoubleDQNConfig
    encoder = d3rlpy.models.VectorEncoderFactory([HIDDEN, HIDDEN])
    learner = config(
        batch_size=BATCH, learning_rate=RATE, gamma=GAMMA, target_update_interval=PERIOD, encoder_factory=encoder
    ).create()
    dataset = d3rlpy.dataset.MDPDataset(features, action, reward, last.astype(np.float32))
    began = time.process_time()
    learner.fit(dataset, updates, updates, show_progress=False, logger_adapter=d3rlpy.logging.NoopAdapterFactory())
    return time.process_time() - began, learner.predict


def main(options):
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    random = np.random.default_rng(0)
    (features, paying), (new, best) = states(ROWS, random), states(2000, random)
    action = random.integers(ACTIONS, size=ROWS)
    logs = (features, action, (action == paying).astype(np.float32), np.arange(ROWS) % LENGTH == LENGTH - 1)
    precisions = ["fp32", "bf16"] if has_bf16(torch.device("cpu")) else ["fp32"]
    sides = {"d3rlpy": peer, **{f"dialoop, {precision}": partial(ours, precision) for precision in precisions}}
    for cql, name in enumerate(("Double DQN", "CQL")):
        for side in sides.values():
            side(cql, *logs, 5)  # the first call loads libraries
        runs = [[side(cql, *logs, options.updates) for side in sides.values()] for _ in range(options.repeats)]
        rates = np.array([[options.updates / seconds for seconds, _ in run] for run in runs])
        for side, own, ratios, (_, choose) in zip(sides, rates.T, (rates / rates[:, :1]).T, runs[-1], strict=True):
            print(
                f"{name}, {side}: {np.median(own):.0f} updates a CPU-second, {np.median(ratios):.2f}x",
                f"({ratios.min():.2f} to {ratios.max():.2f}); best action in {np.mean(choose(new) == best):.0%}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--updates", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=3)
    with reproducible(0):
        main(parser.parse_args())

"""The `evaluate` step: the gate's test, and every learner and baseline against every buyer, on the test listings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from dialoop.agent.bargain import CriticSeller, Haggler
from dialoop.agent.bargain_replay import fold
from dialoop.agent.bargain_transitions import transitions_of
from dialoop.agent.bundle import bundle_digest, load_bundle
from dialoop.core.findings import Findings, Table
from dialoop.core.records import Corpus
from dialoop.core.verdict import Interval
from dialoop.evaluation.revenue import Sales, compare, fitted_q, judge_sales
from dialoop.pipeline.step import Job
from dialoop.simulators.bargain.buyers import WRITTEN
from dialoop.simulators.bargain.episodes import VERSION, Buyers, play
from dialoop.simulators.bargain.people import HumanBuyers, Retrieval
from dialoop.simulators.bargain.sellers import never_concede, split_the_difference
from dialoop.steps.bargain.samples import scored_candidates, transcript
from dialoop.steps.bargain.trials import SELECTING, critics_of, listings_of, sell
from dialoop.tasks.bargain.situations import Seller

CANDIDATE, ALONE = "candidate", "language model alone"
Row = list[str | int | float | None]


def run(job: Job) -> None:
    seed, draws, corpus = job.settings.seed, job.settings.bargain.critic.seeds, Corpus.read(job.input("corpus"))
    served, alone = (cast(Haggler, load_bundle(job.input(arm)).agent) for arm in ("candidate", "baseline"))
    bank, skills, humans = served.bank, served.skills, list(fold(corpus, "test"))
    listings = listings_of(job, corpus, "test")
    buyers: dict[str, Buyers] = {**WRITTEN, "human": HumanBuyers(humans)}
    fixed: dict[str, Seller] = {
        ALONE: alone.seller,
        "retrieval": Retrieval(transitions_of(fold(corpus, "train"), bank)[0]),
        "split the difference": split_the_difference,
        "never concede": never_concede,
    }
    sellers: dict[str, Sequence[Seller]] = {
        CANDIDATE: [served.seller] * draws,
        **{learner: list(map(CriticSeller, own)) for learner, own in critics_of(job).items()},
        **{name: [seller] * draws for name, seller in fixed.items()},
    }
    # A move does not depend on its wording, so the figures need no live generation. The sample dialogues have it.
    logged, situations = transitions_of(humans, bank)
    sales, estimates = dict[str, Sales](), dict[str, Interval]()
    for name, own in sellers.items():
        sales[name] = sell([Haggler(bank, seller, skills) for seller in own], buyers, listings, f"{seed}/test")
        legal = situations.menus.legal.numpy()
        moves = [np.where(legal, each(situations).max(2), -np.inf).argmax(1) for each in dict.fromkeys(own)]
        estimates[name] = _mean([fitted_q(logged, each, seed) for each in moves])
        job.progress(len(sales), len(sellers))

    before = sales[ALONE]
    if bundle_digest(job.input("champion")) != bundle_digest(job.input("baseline")):
        champion = cast(Haggler, load_bundle(job.input("champion")).agent)
        before = sell([Haggler(champion.bank, champion.seller, skills)] * draws, buyers, listings, f"{seed}/test")
    method = (
        f"Simulated A/B: {len(buyers)} kinds of buyer, drawn {draws} times for each of {len(listings)} unseen "
        f"listings, with a bootstrap over listings; simulator version {VERSION}."
    )
    judge_sales(before, sales[CANDIDATE], method, seed).write(job.outputs["verdict"])

    samples = {
        name: play(served, make, [listings[number % len(listings)]], f"{seed}/sample/{name}")[0]
        for number, (name, make) in enumerate(buyers.items())
    }
    people = fitted_q(logged, None, seed)
    notes = [
        f"The {' and the '.join(name for name in buyers if name not in SELECTING)} buyer had no part in choosing the "
        "candidate. Simulated buyers react to acts and prices, so these figures say nothing of the wording.",
        f"Fitted Q is estimated on {len(humans):,} held-out human dialogues. For their own sellers, who had no floor, "
        f"it gives {_written(people)}.",
    ]
    tables = [*_tables(sales, estimates, list(buyers), seed), scored_candidates(next(iter(samples.values())))]
    dialogues = [transcript(name, episode) for name, episode in samples.items()]
    Findings(notes=notes, tables=tables, dialogues=dialogues).write(job.outputs["verdict"])


def _tables(
    sales: Mapping[str, Sales], estimates: Mapping[str, Interval], buyers: list[str], seed: int
) -> Iterator[Table]:
    overall: list[Row] = []
    for name, own in sales.items():
        (revenue, _, behind), (deals, _, _), *_ = compare(own, sales[CANDIDATE], seed)
        by_seed = ", ".join(f"{value:.3f}" for value in own.revenue.mean((0, 2)))
        lead = None if name == CANDIDATE else _written(behind)
        overall.append([name, f"{deals.value:.1%}", _written(revenue), by_seed, lead, _written(estimates[name])])
    columns = ["seller", "accepted", "revenue (95% interval)", "by seed", "the candidate's lead", "fitted Q"]
    yield Table(title="Revenue over list price, averaged over the buyers", columns=columns, rows=overall)
    each: list[Row] = [
        [name, *(f"{(revenue > 0).mean():.0%}, {revenue.mean():.3f}" for revenue in own.revenue)]
        for name, own in sales.items()
    ]
    yield Table(title="Acceptance rate and revenue, by buyer", columns=["seller", *buyers], rows=each)


def _mean(intervals: Sequence[Interval]) -> Interval:
    return Interval(
        **{key: float(np.mean([getattr(each, key) for each in intervals])) for key in Interval.model_fields}
    )


def _written(interval: Interval) -> str:
    return f"{interval.value:.3f} ({interval.low:.3f} to {interval.high:.3f})"

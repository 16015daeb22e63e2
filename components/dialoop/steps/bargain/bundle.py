"""The `bundle` step: the language model alone as `baseline`, and the best critic in validation as `candidate`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from dialoop.agent.bargain import LANGUAGE, CriticSeller, Haggler
from dialoop.agent.bundle import Role, write_bundle
from dialoop.core.dialogue import Message
from dialoop.core.findings import Findings, Table
from dialoop.core.records import Corpus
from dialoop.pipeline.step import Job
from dialoop.policies.critic import LanguageAlone
from dialoop.policies.network import Network, load_network
from dialoop.policies.skills import SkillModel
from dialoop.simulators.bargain.buyers import WRITTEN
from dialoop.steps.bargain.trials import SELECTING, critics_of, listings_of, sell
from dialoop.tasks.bargain.bank import Bank

_EXAMPLE = {
    "title": "Blue road bike",
    "description": "Two years old and in very good condition. Comes with a lock and lights.",
    "category": "bike",
    "list_price": 400,
}
_PROBE = [
    Message(text, context=_EXAMPLE)
    for text in ("Hi, is the $400 road bike still available?", "What does it come with?", "Would you take $260?")
]


def run(job: Job) -> None:
    settings, bank = job.settings, Bank.read(job.input("bank") / "assets")
    skills, critics = load_network(job.input("skills"), SkillModel), critics_of(job)
    listings = listings_of(job, Corpus.read(job.input("corpus")), "validation")
    buyers, earned = {name: WRITTEN[name] for name in SELECTING}, {}
    for learner, own in critics.items():
        for number, critic in enumerate(own):
            agent = Haggler(bank, CriticSeller(critic), skills)
            earned[learner, number] = float(
                sell([agent], buyers, listings, f"{settings.seed}/validation").revenue.mean()
            )
            job.progress(len(earned), sum(map(len, critics.values())))
    learner, number = max(earned, key=earned.__getitem__)
    Findings(
        notes=[
            f"The candidate is {learner}, seed {number}. It was chosen against these buyers: {', '.join(SELECTING)}."
        ],
        tables=[
            Table(
                title=f"Revenue over list price on {len(listings)} validation listings",
                columns=["learner", "seed", "revenue"],
                rows=[[*key, revenue] for key, revenue in earned.items()],
            )
        ],
    ).write(job.outputs["picked"])

    lineage = {"task": settings.task, "seed": settings.seed, "encoder": settings.encoder.model}
    lineage |= {"language_model": settings.bargain.language.model, "corpus": job.digests["corpus"]}
    models: dict[Role, tuple[Network, str, bool]] = {
        "baseline": (LanguageAlone(), "language model alone", True),
        "candidate": (critics[learner][number], learner, settings.bargain.replies == "live"),
    }
    for role, (policy, method, generates) in models.items():
        with TemporaryDirectory() as scratch:
            assets = Path(scratch, "assets")
            shutil.copytree(job.input("bank") / "assets", assets, copy_function=shutil.copyfile)
            if generates:
                shutil.copytree(job.input("language") / "model", assets / LANGUAGE, copy_function=shutil.copyfile)
            write_bundle(
                job.outputs[role],
                family="bargain",
                role=role,
                assets=assets,
                policy=policy,
                skills=skills,
                lineage=lineage | {"method": method},
                probe=_PROBE,
            )

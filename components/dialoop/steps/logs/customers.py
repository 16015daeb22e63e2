"""The `customers` step: a model of the training conversations' customers, which stands in for a simulator."""

from functools import partial

from dialoop.core.protocols import World
from dialoop.learning.offline.behaviour import learn_customers
from dialoop.learning.offline.descent import folds
from dialoop.learning.offline.preparation import training_episodes
from dialoop.pipeline.step import Job
from dialoop.policies.network import load_network
from dialoop.simulators.customer import LearnedCustomers, Phrasebook
from dialoop.steps.logs.features import read_tracked
from dialoop.tasks.logs.customers import CustomerModel
from dialoop.tasks.logs.task import LogTask
from dialoop.text.hardware import reproducible

MEMBERS = 4


def run(job: Job) -> None:
    task, exchanges, features, _ = read_tracked(job)
    episodes = training_episodes(exchanges, features)
    with reproducible(job.settings.seed):
        model = learn_customers(task, episodes, folds(episodes.dialogue, MEMBERS), job.settings.seed)
    model.save(job.outputs["customers"])
    Phrasebook.of(episodes).write(job.outputs["customers"])


def world(job: Job) -> World:
    folder = job.input("customers")
    model, phrasebook = load_network(folder, CustomerModel), Phrasebook.read(folder)
    return partial(LearnedCustomers, LogTask.read(job.input("task")), model, phrasebook)

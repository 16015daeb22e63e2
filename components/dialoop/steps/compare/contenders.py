"""Each algorithm of a comparison, put together from the shared rollout and update code."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch

from dialoop.agent.replay import Replay
from dialoop.core.protocols import Floats, Policy, World
from dialoop.core.settings.method import Algorithm
from dialoop.core.settings.project import Settings
from dialoop.core.trajectories import Trajectories
from dialoop.discovery.clustering import distil
from dialoop.discovery.graph import DialogueGraph
from dialoop.discovery.skills import discover_skills, extend_graph, with_known_replies
from dialoop.learning.imitation import imitate
from dialoop.learning.online_dqn import ENVIRONMENTS, train_dqn, value_network
from dialoop.learning.ppo import PPO, Critic, PPOSettings
from dialoop.learning.rollout import Collector, whole_dialogues
from dialoop.learning.training import Stretch, train_round
from dialoop.policies.curiosity import ForwardModel
from dialoop.policies.flat import FlatPolicy
from dialoop.policies.hierarchical import HierarchicalPolicy
from dialoop.policies.skills import SkillModel
from dialoop.tasks.slots.rules import RandomPolicy, WrittenRules
from dialoop.tasks.slots.subgoals import written_memberships
from dialoop.text.hardware import best_device, reproducible

_RANDOM_SHARE = 0.05  # of its budget, PCCA+ spends on random exploration
Watch = Callable[[Policy, int], None]  # told the policy and the turns used, after every update


@dataclass(frozen=True)
class Trial:
    """One run of one algorithm."""

    settings: Settings
    replay: Replay
    world: World
    imported: HierarchicalPolicy | None
    seed: int
    rate: float
    batch: int
    watch: Watch

    def run(self, algorithm: Algorithm) -> Policy:
        match algorithm:
            case "random":
                return RandomPolicy(self.seed)
            case "rules":
                return WrittenRules(careful=self.settings.simulator.misunderstanding > 0)
            case "imitation":
                return self._imitation
            case "dqn":
                return self._dqn()
            case "flat-ppo":
                return self._ppo(self._start())
            case "gochat":
                trial = self._changed(curiosity=0.0)
                return trial._fixed_skills(self._logs, lambda graph: written_memberships(graph.centres))
            case "pcca":
                return self._pcca()
            case "transfer-frozen":
                return self._ppo(self._imported().frozen())
            case "transfer":
                return self._rounds(self._imported())
            case "no-curiosity":
                return self._changed(curiosity=0.0)._rounds(self._start())
            case "no-gnn":
                return self._changed(gnn=False)._rounds(self._start())
            case "no-skills":
                return self._fixed_skills(self._logs, lambda graph: np.ones((len(graph.centres), 1), np.float32))
            case "dialoop":
                return self._rounds(self._start())

    def _rounds(self, start: FlatPolicy) -> FlatPolicy:
        """What the pipeline's graph, skills and train steps do."""
        settings, total = self.settings, self.settings.comparison.turns
        model, graph, dialogues, critic = self._forward_model(), None, self._logs, None
        for number in range(settings.training.rounds):
            graph = extend_graph(graph, model, dialogues, settings.discovery, self.seed)
            skills = discover_skills(graph, self._phases(self._logs), settings.discovery, self.seed)
            start, turns = self._over(skills, model, start), total // settings.training.rounds
            critic, dialogues = self._train(start, critic, Stretch(number * turns, turns, total))
        return start

    def _pcca(self) -> FlatPolicy:
        from dialoop.discovery.pcca import metastable_sets

        spaces, length = self.replay.spaces, max(int(_RANDOM_SHARE * self.settings.comparison.turns) // 64, 20)
        uniform = FlatPolicy(spaces.features, spaces.actions)
        for weight in uniform.parameters():
            torch.nn.init.zeros_(weight)
        with reproducible(self.seed):
            explored = whole_dialogues([Collector(self.world(64, self.seed), uniform).collect(length)])
        count, dialogues = self.settings.discovery.skills, Trajectories.join([self._logs, explored])
        trial = self._changed(curiosity=0.0)
        return trial._fixed_skills(dialogues, lambda graph: metastable_sets(graph, count), spent=64 * length)

    def _fixed_skills(
        self, dialogues: Trajectories, memberships: Callable[[DialogueGraph], Floats], spent: int = 0
    ) -> FlatPolicy:
        model = self._forward_model()
        graph = extend_graph(None, model, dialogues, self.settings.discovery, self.seed)
        with reproducible(self.seed):
            skills = distil(graph, memberships(graph), self._phases(dialogues))
        return self._ppo(self._over(skills, model, self._start()), spent)

    def _ppo(self, policy: FlatPolicy, spent: int = 0) -> FlatPolicy:
        total = self.settings.comparison.turns
        self._train(policy, None, Stretch(spent, total - spent, total))
        return policy

    def _train(self, policy: FlatPolicy, critic: Critic | None, stretch: Stretch) -> tuple[Critic, Trajectories]:
        with reproducible(self.seed):
            critic = critic or Critic(policy)
        settings = PPOSettings.of(self.settings, stretch.total)
        turns, minibatch = self.batch // settings.environments, max(self.batch // 8, 128)
        settings = replace(settings, learning_rate=self.rate, turns=turns, minibatch=minibatch)
        ppo = PPO(policy.to(best_device()), critic.to(best_device()), settings)
        self.watch(policy, stretch.start)
        trained = train_round(
            ppo, self.world, stretch, self.seed, None, lambda n: self.watch(policy, stretch.start + n)
        )
        return critic, trained.explored

    def _dqn(self) -> Policy:
        warm, start = self.settings.training.warm_start, self._start()
        with reproducible(self.seed):
            network, world = value_network(start, warm), self.world(ENVIRONMENTS, self.seed)
            self.watch(network, 0)
            turns, epsilon = self.settings.comparison.turns, 0.1 if warm else 0.5
            train_dqn(network, world, turns, self.rate, self.batch, epsilon, lambda played: self.watch(network, played))
        return network

    @cached_property
    def _logs(self) -> Trajectories:
        return with_known_replies(self.replay.split("train"))

    @cached_property
    def _imitation(self) -> FlatPolicy:
        return imitate(self._logs, self.replay.split("validation"), self.replay.spaces, self.seed)

    def _start(self) -> FlatPolicy:
        if self.settings.training.warm_start:
            return self._imitation
        with reproducible(self.seed):
            return FlatPolicy(self.replay.spaces.features, self.replay.spaces.actions)

    def _imported(self) -> HierarchicalPolicy:
        assert self.imported is not None  # the plan refuses these algorithms without training.transfer
        return copy.deepcopy(self.imported)

    def _forward_model(self) -> ForwardModel:
        with reproducible(self.seed):
            return ForwardModel(self.replay.spaces.phase_features, self.replay.spaces.actions)

    def _over(self, skills: SkillModel, model: ForwardModel, start: FlatPolicy) -> HierarchicalPolicy:
        with reproducible(self.seed):
            return HierarchicalPolicy.over(skills, model, start)

    def _phases(self, dialogues: Trajectories) -> Floats:
        return dialogues.features[:, : self.replay.spaces.phase_features]

    def _changed(self, **discovery: object) -> "Trial":
        changed = self.settings.discovery.model_copy(update=discovery)
        return replace(self, settings=self.settings.model_copy(update={"discovery": changed}))

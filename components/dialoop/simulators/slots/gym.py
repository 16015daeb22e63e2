"""The simulator behind Gymnasium's vector interface."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from dialoop.core.protocols import Flags, Floats, Ints
from dialoop.simulators.slots.environment import SlotEnvironment


class DialogueVectorEnv(VectorEnv[Floats, Ints, Any]):
    """The mask is in info["action_mask"] and `action_masks()`. A finished dialogue restarts in the same step."""

    def __init__(self, environment: SlotEnvironment) -> None:
        self._environment, self.num_envs = environment, len(environment.outcomes)
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_observation_space = spaces.Box(-np.inf, np.inf, (environment.spaces.features,), np.float32)
        self.single_action_space = spaces.Discrete(environment.spaces.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        features, self._mask = self._environment.reset(int(self.np_random.integers(2**63)))
        return features, {"action_mask": self._mask}

    def step(self, actions: Ints) -> tuple[Floats, Any, Any, Any, dict[str, Any]]:
        (features, self._mask), reward, done, success = self._environment.step(actions)
        # Every end is a termination, whose value is 0, so there is no final observation to bootstrap from.
        info = {"action_mask": self._mask, "is_success": success > 0, "_is_success": done}
        return features, reward, done, np.zeros_like(done), info

    def action_masks(self) -> Flags:
        return self._mask

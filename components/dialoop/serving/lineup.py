"""Which versions take new conversations, and who gets which."""

import hashlib
from dataclasses import dataclass

from dialoop.stores.journal.entries import Opening
from dialoop.stores.standing import EXTERNAL, Experiment


def place(salt: str, unit: str) -> float:
    """Uniform on [0, 1): the same for a user throughout one experiment, and unrelated between experiments."""
    return (int.from_bytes(hashlib.sha256(f"{salt}:{unit}".encode()).digest()[:8]) >> 11) / 2**53


@dataclass(frozen=True)
class Lineup:
    """Replaced as a whole, and only once every version in it is loaded."""

    champion: str
    experiment: Experiment | None = None
    shadow: str | None = None
    bot_is_champion: bool = False  # the user's own bot answers in the baseline's place
    preview: str | None = None  # the alias; `champion` is then its version

    @property
    def arms(self) -> dict[str, str]:
        """The version of each arm."""
        challenger = self.experiment.challenger if self.experiment else None
        arms = {"challenger": challenger, "shadow": self.shadow, self.preview or "champion": self.champion}
        return {arm: version for arm, version in arms.items() if version}

    def assign(self, conversation_id: str, user_id: str | None, now: int) -> Opening:
        test = self.experiment
        if test and place(test.salt, user_id or conversation_id) < test.share:
            stand_in = self.champion if test.challenger == EXTERNAL else None
            return Opening(now, "challenger", test.challenger, user_id, experiment=test.id, stand_in=stand_in)
        return Opening(
            now,
            self.preview or "champion",
            self.champion,
            user_id,
            experiment=test.id if test else None,
            stand_in=self.champion if self.bot_is_champion else None,
            shadow_version=self.shadow,
            preview=self.preview is not None,
        )

"""What a bot that was learned from logs can do (the menu), and how it may word it (the catalogue)."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel


class Action(BaseModel, frozen=True):
    """One entry of the menu. Its position there is the number that policies choose."""

    id: str  # survives retraining and renaming
    name: str  # unique; what replies, labels and reports show
    cost: float = 0.0  # taken from the reward at each use
    contact_request: bool = False
    closing: bool | None = None  # saying it ends the conversation; if None, the logs decide
    usable: bool = True  # false if it is banned, or has no wording that it could be said in


class Menu(BaseModel, frozen=True):
    """All that learning needs of the catalogue. It holds no wording, so rewording or approving retrains nothing."""

    format: Literal[1] = 1
    actions: list[Action]
    intents: list[str]  # the names of the customers' intents
    prototypes: list[int]  # for each of the codebook's agent prototypes, its action

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "menu.json").read_bytes())

    def write(self, folder: Path) -> None:
        (folder / "menu.json").write_text(self.model_dump_json(indent=1), encoding="utf-8")


class Wording(BaseModel, frozen=True):
    text: str  # ready to send: it holds no placeholder
    approved: bool


class Catalogue(BaseModel, frozen=True):
    """The menu with its wordings."""

    format: Literal[1] = 1
    menu: Menu
    wordings: list[list[Wording]]  # for each action, the most common first
    handoff: str  # the reply to input that is far from anything seen

    @property
    def approved(self) -> bool:
        """Whether customers may be served. If so, every usable action has an approved wording."""
        return any(wording.approved for wordings in self.wordings for wording in wordings)

    def replies(self, action: int, *, preview: bool) -> list[str]:
        """The texts that the action may be said in. A preview needs no approval."""
        wordings = self.wordings[action]
        approved = [wording.text for wording in wordings if wording.approved]
        return approved or [wording.text for wording in wordings if preview]

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "catalogue.json").read_bytes())

    def write(self, folder: Path) -> None:
        (folder / "catalogue.json").write_text(self.model_dump_json(indent=1), encoding="utf-8")

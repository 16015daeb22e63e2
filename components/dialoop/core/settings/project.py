"""A project folder and the settings in its dialoop.yaml."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml
from pydantic import Field, ValidationError, model_validator

from dialoop.core.errors import InputError
from dialoop.core.settings.bargain import PAPER_SIZES, BargainSettings
from dialoop.core.settings.experiment import ExperimentSettings
from dialoop.core.settings.language import GenerationSettings, UnderstandingSettings
from dialoop.core.settings.logs import ActionSettings, MappingSettings
from dialoop.core.settings.method import (
    ComparisonSettings,
    DataSettings,
    DiscoverySettings,
    EncoderSettings,
    EvaluationSettings,
    SimulatorSettings,
    TrainingSettings,
)
from dialoop.core.settings.offline import OfflineSettings, RuleSettings
from dialoop.core.settings.platform import PlatformSettings
from dialoop.core.settings.section import Section
from dialoop.core.settings.serving import ServingSettings
from dialoop.core.settings.stores import StoreSettings

FILE_NAME = "dialoop.yaml"
PAPER_ENCODER = "google-bert/bert-base-uncased"
PAPER_GENERATOR = "google-t5/t5-base"
_VARIABLE_PREFIX = "DIALOOP__"
_LOGS_TRAINING = {"turns": 300_000, "learning_rate": 2e-3}

S = TypeVar("S", bound=Section)


class Settings(Section):
    """Everything in dialoop.yaml."""

    task: Literal["ecommerce", "multiwoz", "slots", "logs", "bargain"]
    """What the bot does."""
    name: str = Field("dialoop", pattern=r"^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$")
    """Names the model, the DAGs and the keys in stores that several projects share."""
    seed: int = Field(0, ge=0, lt=2**31)
    """The same seed gives the same model."""
    profile: Literal["default", "paper"] = "default"
    """paper takes the published model sizes, unless a section names its own."""
    data: DataSettings = DataSettings()
    mapping: MappingSettings = MappingSettings()
    encoder: EncoderSettings = EncoderSettings()
    actions: ActionSettings = ActionSettings()
    rules: RuleSettings = RuleSettings()
    simulator: SimulatorSettings = SimulatorSettings()
    discovery: DiscoverySettings = DiscoverySettings()
    training: TrainingSettings = TrainingSettings()
    understanding: UnderstandingSettings = UnderstandingSettings()
    generation: GenerationSettings = GenerationSettings()
    offline: OfflineSettings = OfflineSettings()
    bargain: BargainSettings = BargainSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    comparison: ComparisonSettings = ComparisonSettings()
    serving: ServingSettings = ServingSettings()
    experiment: ExperimentSettings = ExperimentSettings()
    stores: StoreSettings = StoreSettings()
    platform: PlatformSettings = PlatformSettings()

    @model_validator(mode="before")
    @classmethod
    def _apply_profile(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("task") == "logs" and isinstance(given.get("training") or {}, dict):
            given = {**given, "training": _LOGS_TRAINING | (given.get("training") or {})}
        if isinstance(given, dict) and given.get("profile") == "paper":
            models = {"encoder": {"model": PAPER_ENCODER}, "generation": {"model": PAPER_GENERATOR}}
            return _over(given, {**models, "bargain": PAPER_SIZES})
        return given


def _over(given: Any, defaults: Any) -> Any:
    """`given`, with `defaults` wherever it is silent."""
    if isinstance(given, dict) and isinstance(defaults, dict):
        return given | {key: _over(given.get(key), value) for key, value in defaults.items()}
    return defaults if given is None else given


@dataclass(frozen=True)
class Project:
    """A project folder with its settings."""

    root: Path
    settings: Settings

    def locate(self, path: str) -> str:
        """Resolve a path from the settings against the project folder; a URI stays as it is."""
        return path if "://" in path else str(self.root / Path(path).expanduser())


class _Loader(yaml.SafeLoader):
    """YAML would keep only the last of two equal keys. Here a section that is written twice adds up."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        first: dict[str, int] = {}
        pairs: list[tuple[yaml.Node, yaml.Node]] = []
        for key, value in node.value:
            if (place := first.setdefault(str(key.value), len(pairs))) == len(pairs):
                pairs.append((key, value))
            elif isinstance(earlier := pairs[place][1], yaml.MappingNode) and isinstance(value, yaml.MappingNode):
                pairs[place] = key, yaml.MappingNode(value.tag, earlier.value + value.value)
            elif earlier.value == "":
                pairs[place] = key, value
            elif value.value != "":
                lines = f"{pairs[place][0].start_mark.line + 1} and {key.start_mark.line + 1}"
                raise yaml.YAMLError(f"'{key.value}' is set twice, on lines {lines}. Keep one.")
        return super().construct_mapping(yaml.MappingNode(node.tag, pairs), deep)


def open_project(root: Path, overrides: Sequence[str] = ()) -> Project:
    """Read dialoop.yaml, then DIALOOP__SECTION__KEY variables, then `section.key=value` overrides."""
    path = root / FILE_NAME
    try:
        given = yaml.load(path.read_bytes(), _Loader)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path} does not exist. Create the project with: dialoop init {root} --task TASK") from None
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path} cannot be read as YAML: {error}") from None
    if not isinstance(given, dict):
        raise InputError(f"{path} must hold settings, starting with a line such as 'task: logs'.")
    variables = [
        f"{name.removeprefix(_VARIABLE_PREFIX).lower().replace('__', '.')}={value}"
        for name, value in sorted(os.environ.items())
        if name.startswith(_VARIABLE_PREFIX)
    ]
    for override in (*variables, *overrides):
        _override(given, override)
    return Project(root.resolve(), check(Settings, given, str(path)))


def check(model: type[S], given: object, source: str) -> S:
    """Validate settings, naming `source` and each wrong key in the error."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc'])) or 'top level'}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        ]
        raise InputError(f"{source}: {'; '.join(faults)}") from None


def _override(given: dict[str, Any], override: str) -> None:
    key, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"'{override}' is not KEY=VALUE. An example: training.rounds=3")
    *sections, leaf = key.strip().split(".")
    for section in sections:
        if given.get(section) is None:
            given[section] = {}
        given = given[section]
        if not isinstance(given, dict):
            raise InputError(f"'{key}' cannot be set, because '{section}' is a value and not a section.")
    try:
        given[leaf] = yaml.safe_load(text)
    except yaml.YAMLError:
        given[leaf] = text  # such as @daily; the setting's type decides

"""Settings of the data, the simulator, skill discovery, training and the simulated A/B test."""

from typing import Annotated, Literal, get_args

from pydantic import Field, PositiveFloat

from dialoop.core.settings.section import Section


class DataSettings(Section):
    """Where the conversations come from. Relative paths start at the project folder."""

    paths: tuple[str, ...] = ()
    """Files, folders or s3:// prefixes that hold conversations."""
    database: str | None = None
    """Slot filling: the folder of database files."""
    schema_file: str | None = None
    """Slot filling on your own domain: its schema."""
    dialogues: int = Field(5000, ge=50, le=1_000_000)
    """How many dialogues a task with no corpus generates."""


class EncoderSettings(Section):
    """The sentence encoder."""

    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A BERT-family model: its Hugging Face name, or a folder."""
    shards: int = Field(1, ge=1, le=256)
    """How many jobs share the encoding."""


class SimulatorSettings(Section):
    """The simulated users of slot filling."""

    misunderstanding: float = Field(0.0, ge=0, lt=1)
    """The chance that the bot mishears a value that the user gives."""
    patience: float = Field(4.0, gt=0)
    """How many useless replies an average user puts up with."""
    max_turns: int = Field(20, ge=2, le=100)
    """The bot's replies after which a user gives up."""
    domains: tuple[str, ...] = ()
    """Keep goals to these domains; all of them if empty."""
    domains_per_goal: int | None = Field(None, ge=1, le=3)
    """Give every goal this many domains; as in the corpus if null."""


class DiscoverySettings(Section):
    """The dialogue graph and its skills."""

    skills: int = Field(8, ge=2, le=64)
    """The number of abstract states."""
    nodes: int = Field(384, ge=8, le=4096)
    """The most nodes that the graph keeps."""
    curiosity: float = Field(0.12, ge=0)
    """Lambda: how much curiosity weighs on edges, on clustering and on exploration."""
    gnn: bool = True
    """Cluster GraphSAGE embeddings; if false, the nodes' own features."""


class TrainingSettings(Section):
    """Hierarchical PPO."""

    rounds: int = Field(2, ge=1, le=10)
    """Rounds of explore, cluster, train."""
    turns: int = Field(1_000_000, ge=1000)
    """Simulated turns, over all rounds; 300,000 for the logs task."""
    seeds: int = Field(1, ge=1, le=32)
    """Policies trained side by side; the best on validation data becomes the candidate."""
    warm_start: bool = True
    """Start from the imitation of the logs."""
    transfer: str | None = None
    """Slot filling: start from the skills of another project. This is the folder that its run printed as `skills`."""
    frozen: bool = False
    """Keep the imported skills and their low-level policy as they are, and train only the choice among them."""
    learning_rate: float = Field(1e-3, gt=0)
    """Adam's first step size; it falls linearly within a round. The logs task takes 0.002."""
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """auto trains in bf16 where the processor has it."""


Algorithm = Literal[
    "dialoop", "no-curiosity", "no-gnn", "no-skills", "flat-ppo", "dqn", "gochat", "pcca",
    "transfer", "transfer-frozen", "imitation", "rules", "random",
]  # fmt: skip


class ComparisonSettings(Section):
    """`dialoop compare`."""

    algorithms: tuple[Algorithm, ...] = Field(
        tuple(name for name in get_args(Algorithm) if not name.startswith("transfer")), min_length=1
    )
    """What is compared. The written rules always are, as the yardstick."""
    seeds: int = Field(5, ge=2, le=100)
    """Runs of each algorithm."""
    turns: int = Field(80_000, ge=5000)
    """Simulated turns that each run may use, exploration included."""
    rates: tuple[PositiveFloat, ...] = Field((1.5e-3, 4e-3), min_length=1)
    """Learning rates. A learner tries each with each batch on a spare seed and validation goals, and keeps one."""
    batches: tuple[Annotated[int, Field(ge=256)], ...] = Field((512, 2048), min_length=1)
    """Turns between PPO's updates; for DQN, how many turns its target network lags."""


class EvaluationSettings(Section):
    """The simulated A/B test and its guardrails."""

    dialogues: int = Field(4000, ge=50, le=1_000_000)
    """Unseen goals that both arms are given."""
    max_extra_turns: float = Field(1.0, ge=0)
    """How many more turns than the champion the candidate may need on goals that both complete."""
    max_extra_acts: float = Field(1.0, ge=0)
    """How many more acts per turn than the champion the candidate may use."""
    max_precision_loss: float = Field(0.05, ge=0, le=1)
    """How far inform precision may fall below the champion's."""

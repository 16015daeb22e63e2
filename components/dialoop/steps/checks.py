"""The declaration of `validate`, which every task's plan holds."""

from dialoop.pipeline.step import Step


def validate_step() -> Step:
    """List its output, `validation`, among the next step's inputs, so that a failed check stops the run."""
    return Step(
        "validate", "dialoop.steps.validate:run", inputs={"corpus": "corpus"}, outputs={"validation": "validation"}
    )

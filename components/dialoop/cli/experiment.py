"""`dialoop experiment`: the live A/B verdict."""

from typing import Annotated

import typer

from dialoop.cli.output import AsJson, Directory, Overrides, chatter_to_stderr, print_json


def experiment(
    directory: Directory,
    stop: Annotated[bool, typer.Option("--stop", help="End the test now, and withdraw its challenger.")] = False,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Read the live test. A harmful challenger is withdrawn, and a winner may be approved."""
    with chatter_to_stderr():
        from dialoop.core.settings.project import open_project
        from dialoop.steps.experiment import review

        result = review(open_project(directory, overrides or ()), stop=stop)
    if as_json:
        print_json(result)
        return
    if result["experiment"]:
        print("{experiment}, version {model_version} against {champion_version}: {verdict}.".format_map(result))
        for arm, key in (("champion", "baseline"), ("challenger", "candidate")):
            interval = "{value:.3f}  ({low:.3f} to {high:.3f})".format_map(result[key])
            counts = "{users:,} users, {settled:,} settled, {successes:,} successes".format_map(result["arms"][arm])
            print(f"  {arm:<10} {interval}  {result['metric']}; {counts}")
    print(*filter(None, (result["reason"], result.get("outcome"), *result["notes"], result["drift"])), sep="\n")
    for title, path in result["artifacts"].items():
        print(f"  {title}: {path}")

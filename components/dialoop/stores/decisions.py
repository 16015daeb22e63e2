"""What the gate, a person or a live test may decide. Each function reads a standing and gives the entry to record."""

from dialoop.core.errors import InputError
from dialoop.stores.standing import EXTERNAL, PASSES, Alias, Entry, Experiment, Result, Standing, Traffic

NO_MODEL = "The registry has no model yet. Train one with: dialoop run DIR"


def baseline(standing: Standing, *, version: str, replaces: str | None, who: str) -> Entry | None:
    if standing.champion != replaces or version == replaces:
        return None
    why = "The baseline is the champion until a model is approved."
    if replaces:
        why = f"Version {replaces} has no approved wording and cannot be served, so the new baseline takes its place."
    return Entry(event="baseline", who=who, why=why, aliases=_crown(standing, version))


def gate(standing: Standing, *, version: str, against: str, verdict: str, who: str, why: str) -> Entry | None:
    """A pass makes the version the challenger, unless a live test is running or the version has been set aside."""
    wanted: dict[Alias, str | None] = {"candidate": version}
    fresh = against == standing.champion != version
    tested = standing.experiment.challenger if standing.experiment else None
    if fresh and tested == version and verdict not in PASSES:  # its live test will tell, and is not cut short
        verdict = standing.verdicts[version, against]
    if fresh and tested in (None, EXTERNAL):
        if verdict in PASSES and version not in standing.set_aside:
            wanted["challenger"] = version
        elif verdict not in PASSES and standing.challenger == version and (version, against) not in standing.trials:
            wanted["challenger"] = None
    moves = {alias: to for alias, to in wanted.items() if standing.aliases.get(alias) != to}
    if not moves and (version == against or standing.verdicts.get((version, against)) == verdict):
        return None
    return Entry(event="gate", who=who, why=why, aliases=moves, version=version, against=against, verdict=verdict)


def approve(standing: Standing, *, version: str | None, against: str | None, who: str, why: str) -> Entry | None:
    """`against` is the champion that the person saw in the comparison."""
    if standing.champion is None:
        raise InputError(NO_MODEL)
    version = version or standing.challenger
    if version is None:
        last = standing.aliases.get("candidate", standing.champion)
        cause = f"version {last} is already the champion" if last == standing.champion else standing.objection(last)
        raise InputError(f"No challenger awaits approval: {cause or f'version {last} was set aside (see --version)'}.")
    if version == standing.champion:
        return None
    if against not in (None, standing.champion):
        raise InputError(
            f"This approval is stale: it compared version {version} with version {against}, and the champion is now "
            f"version {standing.champion}. Run the pipeline again to compare with that one."
        )
    if objection := standing.objection(version):
        raise InputError(f"The approval is refused: {objection}.")
    return Entry(event="approve", who=who, why=why, aliases=_crown(standing, version))


def rollback(standing: Standing, *, to: str | None, who: str, why: str) -> Entry | None:
    """Go back one champion, or to a former one. While the alias is not followed, it only puts the alias back."""
    if standing.champion is None:
        raise InputError(NO_MODEL)
    if to is None and standing.aliases.get("champion") != standing.champion:
        to = standing.champion
    if to is None and len(standing.line) < 2:
        raise InputError(f"There is nothing to roll back to: version {standing.champion} is the first champion.")
    to = to or standing.line[-2]
    if to not in standing.former:
        known = ", ".join(sorted(standing.former, key=int))
        raise InputError(f"Version {to} has never been the champion. These have: {known}.")
    if to == standing.aliases.get("champion"):
        return None
    moves = {"champion": to} if to == standing.champion else _crown(standing, to)
    return Entry(event="rollback", who=who, why=why, aliases=moves)


def trial(standing: Standing, *, share: float, version: str | None, who: str, why: str) -> Entry | None:
    if not 0 < share < 1:
        raise InputError(f"--share is {share:g}, and must lie between 0 and 1. For 10% of users, give 0.1.")
    version = version or standing.aliases.get("candidate")
    if version is None:
        raise InputError(NO_MODEL)
    if version == standing.champion:
        raise InputError(f"Version {version} is already the champion.")
    if standing.verdicts.get((version, standing.champion)) not in ("inconclusive", *PASSES):
        raise InputError(f"The trial is refused: {standing.objection(version)}.")
    if running := standing.experiment:
        if running.challenger != version:
            raise InputError(
                f"Version {running.challenger} is in a live test, and a newer candidate waits for it to end. "
                "End it now with: dialoop experiment DIR --stop"
            )
        if running.share == share:
            return None
    return Entry(
        event="trial",
        who=who,
        why=why,
        aliases={"challenger": version},
        version=version,
        against=standing.champion,
        traffic=Traffic(share=share),
    )


def traffic(standing: Standing, *, wanted: Traffic, who: str) -> Entry | None:
    if standing.champion is None or standing.traffic == wanted:
        return None
    rival = "an external challenger" if wanted.external else "a challenger"
    why = f"A server started with settings that give {rival} {wanted.share * 100:g}% of users."
    return Entry(event="traffic", who=who, why=why, traffic=wanted)


def conclude(standing: Standing, *, experiment: Experiment, result: Result, who: str, why: str) -> Entry | None:
    """A winner keeps its share until it is approved; any other result withdraws the challenger.

    Outcomes come late, so harm counts even after the test has ended, for as long as the champion is the same.
    """
    decided, running = standing.decided.get(experiment.id), standing.experiment == experiment
    if decided and decided.result == result:
        return None
    if not running and (result != "lost" or experiment.champion != standing.champion):
        return None
    withdrawn = result != "won" and experiment.challenger != EXTERNAL
    if not running:
        withdrawn = standing.aliases.get("challenger") == experiment.challenger
    return Entry(
        event="result",
        who=who,
        why=why,
        aliases={"challenger": None} if withdrawn else {},
        version=experiment.challenger,
        against=experiment.champion,
        result=result,
        test=experiment.id,
    )


def _crown(standing: Standing, version: str) -> dict[Alias, str | None]:
    """A challenger was judged against the old champion, so it goes with it."""
    return {"champion": version, "challenger": None} if "challenger" in standing.aliases else {"champion": version}

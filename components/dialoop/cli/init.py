"""`dialoop init`: a new project folder."""

import os
import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from dialoop.cli.output import Directory
from dialoop.core.errors import InputError


class Task(StrEnum):
    ECOMMERCE = "ecommerce"
    MULTIWOZ = "multiwoz"
    SLOTS = "slots"
    LOGS = "logs"
    BARGAIN = "bargain"


def init(
    directory: Directory,
    task: Annotated[Task, typer.Option(help="What the bot does; slots is slot filling on your own domain.")],
    data: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A file, folder or s3:// prefix; may be repeated.")
    ] = None,
    database: Annotated[str | None, typer.Option(metavar="PATH", help="Slot filling: the database folder.")] = None,
) -> None:
    """Create a project with a commented dialoop.yaml."""
    from dialoop.core.settings.template import refuse_existing, write_project

    refuse_existing(directory)
    paths = list(dict.fromkeys(_existing("--data", path) for path in data or ()))
    database = database and _existing("--database", database)
    if task is Task.ECOMMERCE and (paths or database):
        raise InputError("The ecommerce task generates its own data. For your chat exports, use --task logs.")
    given: dict[str, Any] = {"task": task.value}
    if task is Task.LOGS:
        given |= _logs(directory, paths, database)
    elif task is Task.SLOTS:
        given |= _own_domain(directory, paths, database)
    elif task is Task.MULTIWOZ:
        given |= _multiwoz(directory, paths, database)
    elif task is Task.BARGAIN:
        given |= _bargain(directory, paths, database)
    print(f"Wrote {write_project(directory, given)}. Next: dialoop run {shlex.quote(str(directory))}")


def _logs(directory: Path, paths: list[str], database: str | None) -> dict[str, Any]:
    if not paths:
        raise InputError("The logs task needs your chat exports: --data PATH")
    if database:
        raise InputError("The logs task has no database. Leave out --database.")

    import yaml

    from dialoop.ingest.proposal import propose

    proposal = propose(paths)
    mapping = dict(proposal.mapping)
    if mapping.get("outcome_file"):
        mapping["outcome_file"] = _portable(directory, mapping["outcome_file"])
    print("Proposed mapping; correct it in dialoop.yaml if it is wrong.\n")
    print(yaml.safe_dump({"mapping": mapping}, sort_keys=False, allow_unicode=True), *proposal.notes, sep="\n")
    return {**_data(directory, proposal.paths, None), "mapping": mapping}


def _own_domain(directory: Path, paths: list[str], database: str | None) -> dict[str, Any]:
    schemas = [path for path in paths if path.lower().endswith((".yaml", ".yml"))]
    if len(schemas) != 1:
        raise InputError(f"The slots task needs exactly one schema, as --data FILE.yaml, and was given {len(schemas)}.")
    given = _data(directory, [path for path in paths if path not in schemas], database)
    given["data"]["schema_file"] = _portable(directory, schemas[0])
    return given


def _multiwoz(directory: Path, paths: list[str], database: str | None) -> dict[str, Any]:
    if not paths:
        from dialoop.ingest.multiwoz_release import download

        files, folder = download(directory.absolute() / "data")
        paths, database = [str(file) for file in files], database or str(folder)
    return _data(directory, paths, database)


def _bargain(directory: Path, paths: list[str], database: str | None) -> dict[str, Any]:
    if database:
        raise InputError("The bargain task has no database. Leave out --database.")
    if not paths:
        from dialoop.ingest.craigslist_release import download

        paths = [str(download(directory.absolute() / "data"))]
    return _data(directory, paths, None)


def _data(directory: Path, paths: list[str], database: str | None) -> dict[str, Any]:
    data: dict[str, Any] = {"paths": [_portable(directory, path) for path in paths]}
    return {"data": {**data, "database": _portable(directory, database)} if database else data}


def _existing(option: str, path: str) -> str:
    if path.startswith("s3://"):
        return path
    if not path or not (local := Path(path).expanduser()).exists():
        raise InputError(f"{option} {path}: there is no such file or folder.")
    # A link keeps its name, which may be all that tells its format, and may later point to a newer export.
    return os.path.normpath(local.parent.resolve() / local.name)


def _portable(directory: Path, path: str) -> str:
    """Relative if it is inside the project, which can then be moved; otherwise absolute."""
    root = directory.resolve()
    return Path(path).relative_to(root).as_posix() if Path(path).is_relative_to(root) else path

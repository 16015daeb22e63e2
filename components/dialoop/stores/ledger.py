"""The append-only record of a model's aliases, kept in MLflow beside the model.

Each entry is a parameter of one MLflow run. MLflow never lets a parameter change, so an entry cannot be edited, and of
two writers who want the same place only one gets it. An entry is written first and the aliases follow; the run's
`applied` tag says how far they have. Any other difference between the two was made by hand, and is recorded in turn.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from dialoop.core.errors import InputError
from dialoop.stores.decisions import NO_MODEL
from dialoop.stores.standing import ALIASES, FORMAT, Alias, Decision, Entry, Standing

_ABANDONED = timedelta(seconds=10)  # a writer that has not moved the aliases by then is taken to have died
_LONGEST_ENTRY = 6000  # MLflow cuts a longer parameter short


def _is_absent(error: MlflowException) -> bool:
    return bool(error.error_code == "RESOURCE_DOES_NOT_EXIST")


class Ledger:
    def __init__(self, client: MlflowClient, model: str) -> None:
        self._client, self._model = client, model

    def create(self, experiment_id: str) -> None:
        """Register the model's name with an empty ledger, unless that has been done."""
        if self._run_id() is not None:
            return
        run_id = self._client.create_run(experiment_id, run_name="ledger").info.run_id
        self._client.set_terminated(run_id)
        try:
            self._client.create_registered_model(self._model, tags={"ledger": run_id})
        except MlflowException:
            self._client.delete_run(run_id)
            if self._run_id() is None:
                raise

    def read(self) -> Standing:
        """The standing, after any change by hand has been recorded and all that is due has been done."""
        return self.record(None)

    def record(self, decide: Decision | None) -> Standing:
        """Append what `decide` makes of the standing. If another writer gets there first, it decides again."""
        run_id = self._run_id()
        if run_id is None:
            if decide and decide(Standing()):
                raise InputError(NO_MODEL)
            return Standing()
        while True:
            entries, applied = self._entries(run_id)
            standing = Standing.of(entries)
            if applied < len(entries):
                if abs(datetime.now(UTC) - entries[-1].at) > _ABANDONED:
                    self._move_aliases(run_id, entries, applied)
                elif decide:
                    time.sleep(0.1)
                else:
                    return replace(standing, applied=False)
            elif entry := self._edit(standing) or standing.due():
                self._append(run_id, entries, entry)
            elif decide and (entry := decide(standing)):
                if self._append(run_id, entries, entry):
                    decide = None
            else:
                return standing

    def _run_id(self) -> str | None:
        try:
            tags: dict[str, str] = self._client.get_registered_model(self._model).tags
        except MlflowException as error:
            if _is_absent(error):
                return None
            raise
        if "ledger" not in tags:
            raise InputError(f"MLflow's model '{self._model}' was not made by dialoop. Set another `name`.")
        return tags["ledger"]

    def _entries(self, run_id: str) -> tuple[list[Entry], int]:
        run = self._client.get_run(run_id)
        if run.info.lifecycle_stage == "deleted":
            self._client.restore_run(run_id)
        stored = [json.loads(run.data.params[place]) for place in sorted(run.data.params)]
        if any(entry["format"] > FORMAT for entry in stored):
            raise InputError(f"The ledger of '{self._model}' was written by a newer dialoop. Upgrade this one.")
        return [Entry.model_validate(entry) for entry in stored], int(run.data.tags.get("applied", 0))

    def _edit(self, standing: Standing) -> Entry | None:
        """The aliases are read after the entries: if a writer came between, the place is taken and nothing is added."""
        found = {alias: str(to) for alias, to in self._client.get_registered_model(self._model).aliases.items()}
        moves = {alias: found.get(alias) for alias in ALIASES if found.get(alias) != standing.aliases.get(alias)}
        why = "Changed in MLflow's UI or API, which does not say by whom."
        return Entry(event="edit", who="MLflow", why=why, aliases=moves) if moves else None

    def _append(self, run_id: str, entries: Sequence[Entry], entry: Entry) -> bool:
        place, text = f"{len(entries):08d}", json.dumps({"format": FORMAT, **_stated(entry)}, ensure_ascii=False)
        if len(text) > _LONGEST_ENTRY:
            raise InputError("The reason is too long for the ledger. Keep it to 5,000 characters.")
        try:
            self._client.log_param(run_id, place, text, synchronous=True)
        except MlflowException:
            stored = self._client.get_run(run_id).data.params.get(place)
            if stored is None:
                raise
            if stored != text:
                return False
        self._move_aliases(run_id, [*entries, entry], len(entries))
        return True

    def _move_aliases(self, run_id: str, entries: Sequence[Entry], applied: int) -> None:
        moves: dict[Alias, str | None] = {}
        for entry in entries[applied:]:
            moves |= {} if entry.event == "edit" else entry.aliases
        for alias, version in moves.items():
            try:
                if version:
                    self._client.set_registered_model_alias(self._model, alias, version)
                else:
                    self._client.delete_registered_model_alias(self._model, alias)
            except MlflowException as error:
                if not _is_absent(error):  # a version that someone deleted shows up as an edit
                    raise
        self._client.set_tag(run_id, "applied", len(entries), synchronous=True)


def _stated(entry: Entry) -> dict[str, object]:
    return {key: value for key, value in entry.model_dump(mode="json").items() if value not in (None, {})}

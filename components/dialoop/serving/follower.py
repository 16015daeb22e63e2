"""Follows the registry: loads and checks what the aliases call for, then swaps it in."""

import logging
import threading
import time
from dataclasses import replace

from dialoop.core.errors import InputError
from dialoop.core.settings.project import Project
from dialoop.serving.lineup import Lineup
from dialoop.serving.metrics import Metrics
from dialoop.serving.models import Model
from dialoop.stores.registry import Deployment, Registry
from dialoop.stores.standing import EXTERNAL

_MOST_RETIRED = 4  # versions kept in memory for conversations that began on them
_RETRY_SECONDS = 60  # before a refused bundle is fetched again
log = logging.getLogger(__name__)


class Follower:
    """One thread talks to the registry. Others only read `lineup` and call `model`, so they never wait for MLflow."""

    def __init__(self, project: Project, alias: str | None, metrics: Metrics) -> None:
        self.lineup: Lineup | None = None
        self.empty = False  # the registry is known to have no model
        self.failures: dict[str, float] = {}  # when each version last failed to load
        self._registry, self._settings = Registry(project), project.settings.serving
        self._alias, self._metrics = alias, metrics
        self._models: dict[str, Model] = {}
        self._used: dict[str, float] = {}
        self._refused: dict[str, tuple[float, str]] = {}
        self._wanted: set[str] = set()
        self._alerts: dict[str, str] = {}
        self._wake, self._stopped = threading.Event(), False

    def start(self) -> None:
        """Load the first line-up, or raise; then keep following in the background."""
        if self._settings.start_empty:
            self.poll()
        else:
            self._adopt(self._deployment())
            if self.empty:
                raise InputError("The registry has no model yet. Train one with: dialoop run DIR")
        # A daemon, because a call to MLflow that hangs must not hold up the server's exit.
        threading.Thread(target=self._follow, name="follower", daemon=True).start()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def model(self, version: str) -> Model | None:
        """None while the version is not in memory. Asking for it has it loaded."""
        if model := self._models.get(version):
            self._used[version] = time.monotonic()
        else:
            self._wanted.add(version)
            self._wake.set()
        return model

    def poll(self) -> None:
        """Whatever goes wrong, the line-up that is being served stays."""
        try:
            deployment = self._deployment()
        except Exception as error:
            self._alert("registry", f"The registry cannot be read, so aliases are not followed: {error}")
            return
        self._alert("registry", None)
        try:
            self._adopt(deployment)
        except Exception as error:
            self._alert("bundle", f"Version {deployment.champion} is not served. {error}")
            if self.lineup:  # its test has ended with the change of champion
                self._swap(replace(self.lineup, experiment=None, shadow=None))

    def _follow(self) -> None:
        due = time.monotonic() + self._settings.poll_seconds
        while not self._stopped:
            self._wake.wait(max(0, due - time.monotonic()))
            self._wake.clear()
            while self._wanted:
                version = self._wanted.pop()
                try:
                    self._load(version)
                except Exception as error:
                    self.failures[version] = time.monotonic()
                    log.warning("Version %s has open conversations and cannot be loaded: %r", version, str(error))
            if time.monotonic() >= due and not self._stopped:
                self.poll()
                self._evict()
                due = time.monotonic() + self._settings.poll_seconds

    def _deployment(self) -> Deployment:
        if self._alias:
            return Deployment(self._registry.resolve(self._alias), None, None, None)
        external = bool(self._settings.bot_url) and self._settings.bot_arm == "challenger"
        return self._registry.deployment(external_challenger=external)

    def _adopt(self, deployment: Deployment) -> None:
        settings, test = self._settings, deployment.experiment
        self._alert("alias", deployment.alert)
        self.empty = deployment.champion is None and self.lineup is None
        if deployment.champion is None:
            return
        is_baseline = self._load(deployment.champion).manifest.role == "baseline"
        has_bot = bool(settings.bot_url) and not self._alias
        shadow, fault = deployment.challenger if settings.shadow else None, None
        if test and test.challenger == EXTERNAL and not (has_bot and settings.bot_arm == "challenger"):
            test = None  # begun by a replica with other settings
        for version in {shadow, test.challenger if test else None} - {EXTERNAL}:
            try:
                if version:
                    self._load(version)
            except Exception as error:
                test, shadow, fault = None, None, f"The challenger, version {version}, is not served. {error}"
        self._alert("bundle", fault)
        bot_is_champion = has_bot and is_baseline and settings.bot_arm == "baseline"
        self._swap(Lineup(deployment.champion, test, shadow, bot_is_champion, self._alias))

    def _swap(self, lineup: Lineup) -> None:
        if lineup != self.lineup:
            self._used |= dict.fromkeys(self.lineup.arms.values() if self.lineup else (), time.monotonic())
            self.lineup = lineup
            self._metrics.show_arms(lineup.arms)
            log.info("Serving %s.", ", ".join(f"version {version} as {arm}" for arm, version in lineup.arms.items()))

    def _load(self, version: str) -> Model:
        if version not in self._models:
            until, why = self._refused.get(version, (0, ""))
            if time.monotonic() < until:
                raise InputError(why)
            try:
                self._models[version] = Model.fetch(self._registry, version, preview=self._alias is not None)
            except ConnectionError:
                raise
            except Exception as error:
                self._refused[version] = time.monotonic() + _RETRY_SECONDS, str(error)
                raise
            self._used[version] = time.monotonic()
        return self._models[version]

    def _evict(self) -> None:
        serving = self.lineup.arms.values() if self.lineup else ()
        retired = sorted(self._models.keys() - serving, key=self._used.__getitem__, reverse=True)
        for rank, version in enumerate(retired):
            if rank >= _MOST_RETIRED or time.monotonic() - self._used[version] > self._settings.state_ttl_seconds:
                del self._models[version]

    def _alert(self, reason: str, message: str | None) -> None:
        gist = (message or "")[:60]  # the end of an error's text can differ at every attempt
        if gist != self._alerts.get(reason, ""):
            log.log(logging.ERROR if message else logging.INFO, "Alert '%s': %s", reason, message or "over.")
        self._alerts[reason] = gist
        self._metrics.alert.labels(reason).set(bool(message))

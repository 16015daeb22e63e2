"""Dialogue state in Feast: one set of definitions, read online by the server and offline by training."""

import importlib
import os


def _forget_feasts_metrics_folder() -> None:
    """Importing Feast names a temporary folder for its own multi-process server, in variables that children inherit.

    prometheus_client, if it sees them on import, keeps every metric there, and fails once the folder has gone.
    """
    for name in ("PROMETHEUS_MULTIPROC_DIR", "PROMETHEUS_MULTIPROCESS_DIR"):
        if "feast_metrics_" in os.environ.get(name, ""):
            del os.environ[name]


for _library in ("prometheus_client", "feast"):
    _forget_feasts_metrics_folder()
    importlib.import_module(_library)
_forget_feasts_metrics_folder()

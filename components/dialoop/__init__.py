"""dialoop turns conversation logs into a better goal-oriented bot, proves that it is better, and serves it."""

import os

# These libraries read their switches when they are imported, so the switches are set before any of them can be.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "SCARF_ANALYTICS": "false",
}.items():
    os.environ.setdefault(_name, _value)

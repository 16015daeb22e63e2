"""How a command reports to the program that launched it."""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Any

WRONG_INPUT = 2  # the exit code for an InputError; another try cannot help
RESULT_FILE = "DIALOOP_RESULT_FILE"  # a variable that names a file for a packed copy of the --json object


def pack_result(result: Mapping[str, Any]) -> bytes:
    """Compressed, because Kubernetes keeps only 4,096 bytes of a container's termination message."""
    return base64.b85encode(zlib.compress(json.dumps(result).encode()))


def unpack_result(packed: str | bytes) -> Any:
    return json.loads(zlib.decompress(base64.b85decode(packed)))

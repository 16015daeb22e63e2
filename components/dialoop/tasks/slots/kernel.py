"""Compiles the engine's inner loops with Numba, and caches the machine code."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numba.extending
import platformdirs

Record: TypeAlias = Any  # one element of a structured array; a kernel changes it in place
F = TypeVar("F", bound=Callable[..., Any])

# Numba notices a change to a kernel's own file, but not to the files of the kernels that it calls.
_package = Path(__file__).parents[2]
_files = sorted([*_package.glob("tasks/slots/*.py"), *_package.glob("simulators/slots/*.py")])
_sources = b"".join(path.read_bytes() for path in _files)
numba.config.CACHE_DIR = str(
    Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("dialoop"))
    / f"kernels-{hashlib.sha256(_sources).hexdigest()[:16]}"
)


def kernel(function: F) -> F:
    """A compiled function that Python calls."""
    return cast(F, numba.njit(cache=True, nogil=True)(function))


def routine(function: F) -> F:
    """A function that only kernels call.

    It is compiled once, for plain integers. Numba would otherwise compile a copy for each constant passed to it.
    It allocates nothing, so it is spared the counting of references to its arrays.
    """
    return cast(F, numba.extending.register_jitable(_nrt=False)(function))

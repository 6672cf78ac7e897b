"""How kernels are compiled, and where the compiled code is kept."""

import hashlib
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.misc.appdirs import user_cache_dir

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _cache_folder() -> Path | None:
    """A writable folder named after all the kernels' sources.

    numba only notices edits to a function's own file, so a caller would outlive a change to its callee.
    """
    sources = sorted(Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    folder = Path(numba.config.CACHE_DIR or user_cache_dir("geockm", False), digest[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


_FOLDER = _cache_folder()

# Kernels never allocate. That lets them run without numba's reference counting (`_nrt`), which would
# otherwise cost more than a move does.
_compile = partial(
    numba.njit,
    _nrt=False,
    nogil=True,
    error_model="numpy",
    no_cfunc_wrapper=True,
    fastmath={"nsz", "arcp"},
)


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep it on disk."""
    default = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_FOLDER)
    try:
        return cast(_Function, _compile(function, cache=_FOLDER is not None))
    finally:
        numba.config.CACHE_DIR = default


def routine(function: _Function) -> _Function:
    """Compile a function that only kernels call."""
    return cast(_Function, _compile(function, no_cpython_wrapper=True))


def inline(function: _Function) -> _Function:
    """Compile a small function into each kernel that calls it."""
    return cast(_Function, _compile(function, no_cpython_wrapper=True, forceinline=True))

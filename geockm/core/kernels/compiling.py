"""How kernels are compiled, and where the compiled code is kept."""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numba
from platformdirs import user_cache_dir

# Kernels never allocate. That lets them run without numba's reference counting, which would otherwise
# cost more than a move does. `_nrt` is the only switch for it.
_compile = partial(
    numba.njit, _nrt=False, nogil=True, error_model="numpy", no_cfunc_wrapper=True, fastmath={"nsz", "arcp"}
)


@cache
def _cache_folder(kernels: Path) -> Path | None:
    """A writable folder named after all the sources in a folder of kernels.

    numba only notices edits to a function's own file, so a caller would outlive a change to its callee.
    """
    sources = [Path(__file__), *sorted(kernels.glob("*.py"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("geockm", False), digest[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Not with tempfile, which on Windows tries for ever in a folder that cannot be written.
        (folder / "writable").write_bytes(b"")
    except OSError:
        return None
    return folder


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls, and keep it on disk. It may call only its own folder's code."""
    folder, default = _cache_folder(Path(inspect.getfile(function)).parent), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        return cast(F, _compile(function, cache=folder is not None))
    finally:
        numba.config.CACHE_DIR = default


def routine[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only kernels call."""
    return _callee(function)


def inline[F: Callable[..., Any]](function: F) -> F:
    """Compile a small function into each kernel that calls it."""
    return _callee(function, forceinline=True)


def _callee[F: Callable[..., Any]](function: F, forceinline: bool = False) -> F:
    """It takes every signed integer as 64 bits, or numba would compile it anew for each width and literal."""
    compiled = _compile(function, no_cpython_wrapper=True, forceinline=forceinline)
    if not numba.config.DISABLE_JIT:
        typed = compiled.get_call_template
        compiled.get_call_template = lambda args, kws: typed(
            tuple(numba.int64 if isinstance(a, numba.types.Integer) and a.signed else a for a in args), kws
        )
    return cast(F, compiled)

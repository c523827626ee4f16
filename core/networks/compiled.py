"""Compiling the network's inner loops with Numba."""

from collections.abc import Callable
from typing import TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# The loops work in arrays that their callers allocate, and make no checks for division by zero.
# So they compile sooner.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile on the first call, and keep the machine code for later processes.

    It is kept beside the source or, in a read-only install, in the user's cache folder. It is
    renewed only when the function's own file changes, so its callees must be in that file.
    """
    try:
        return numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # neither folder can be written
        return numba.njit(function, **_OPTIONS)


def inner(function: Function) -> Function:
    """For a function that only compiled code calls."""
    return numba.njit(function, no_cpython_wrapper=True, **_OPTIONS)

"""Keeps a long-running process as small as the models that it holds."""

import os
import sys

_M_ARENA_MAX = -8


def keep_small() -> None:
    """To be called before any model loads."""
    # Packed weights speed up Intel CPUs but double a model's memory.
    os.environ.setdefault("CT2_PACKED_GEMM", "0")
    # With one heap for all threads, what one model frees serves the next.
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_freed_memory() -> None:
    """Loading a model frees much of what it allocates, and glibc keeps that until it is told otherwise."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    import ctypes

    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)

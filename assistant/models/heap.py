"""Keeps a long-running process as small as the models that it holds."""

import ctypes
import sys


def release_freed_memory() -> None:
    """Loading a model frees much of what it allocates, and glibc keeps that until it is told otherwise."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

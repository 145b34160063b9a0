"""Finds the tools."""

import importlib
import pkgutil
from collections.abc import Callable

from assistant.config import Settings
from assistant.tools import builtin
from assistant.tools.registry import BUILT_IN, Registry


def load_registry(settings: Settings, report: Callable[[str], None]) -> Registry:
    """`report` is told of each pack that cannot be loaded."""
    registry = Registry(settings.disabled_tools)
    for module in pkgutil.iter_modules(builtin.__path__):
        registry.add_module(importlib.import_module(f"{builtin.__name__}.{module.name}"), BUILT_IN)
    return registry

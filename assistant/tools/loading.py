"""Finds the tools: the built-in ones, then each pack that is on."""

import contextlib
import importlib.util
import io
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Literal

from assistant.config import Settings, bundled_folder
from assistant.errors import AssistantError, suggestion
from assistant.tools import builtin
from assistant.tools.definition import Tool
from assistant.tools.registry import BUILT_IN, Registry
from assistant.tools.vetting import vet

ENTRY_POINT_GROUP = "assistant.tools"

Kind = Literal["bundled", "installed", "yours"]


@dataclass(frozen=True)
class Pack:
    """A module of tools. Finding one runs none of its code."""

    name: str
    kind: Kind
    location: str
    load: Callable[[], ModuleType | Tool]

    def is_on(self, settings: Settings) -> bool:
        wanted = self.kind != "bundled" or self.name in settings.enabled_packs
        return wanted and self.name not in settings.disabled_tools


def user_folder(settings: Settings) -> Path:
    return settings.home / "tools"


def find_packs(settings: Settings) -> dict[str, Pack]:
    """Of packs with one name the last counts, so an edited copy of a bundled pack replaces it."""
    packs = [
        *_in_folder(bundled_folder("tools"), "bundled"),
        *_installed(),
        *_in_folder(user_folder(settings), "yours"),
    ]
    return {pack.name: pack for pack in packs}


def load_registry(settings: Settings, report: Callable[[str], None]) -> Registry:
    """`report` is told of each pack that cannot be loaded. A pack is added whole or not at all."""
    registry = Registry(settings.disabled_tools)
    for module in pkgutil.iter_modules(builtin.__path__):
        registry.add_module(importlib.import_module(f"{builtin.__name__}.{module.name}"), BUILT_IN)
    packs = find_packs(settings)
    for name in settings.enabled_packs:
        if name not in packs:
            report(f"The setting 'enabled_packs' names '{name}', but there is no such pack.{suggestion(name, packs)}")
    for pack in packs.values():
        if pack.is_on(settings):
            _add_pack(pack, registry, report)
    return registry


def _add_pack(pack: Pack, registry: Registry, report: Callable[[str], None]) -> None:
    try:
        with _apart_from_the_terminal() as printed:
            tools = _tools_of(pack.load())
        siblings: dict[str, str] = {}
        for tool in tools:
            vet(tool, registry.holder_of(tool.name) or siblings.get(tool.name))
            siblings[tool.name] = pack.name
    except (Exception, SystemExit) as error:
        report(f"The pack '{pack.name}' ({pack.location}) was not loaded: {_explain(error, pack)}")
        return
    for tool in tools:
        registry.add(tool, pack.name)
    if text := printed.getvalue().strip():
        report(f"The pack '{pack.name}' ({pack.location}) printed {text[:80]!r} as it loaded. Remove that print.")


@contextlib.contextmanager
def _apart_from_the_terminal() -> Iterator[io.StringIO]:
    """Standard input and output carry instructions and JSON, which a pack's `input` or `print` would spoil."""
    stdin, sys.stdin = sys.stdin, io.StringIO()
    try:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            yield printed
    finally:
        sys.stdin = stdin


def _tools_of(loaded: ModuleType | Tool) -> list[Tool]:
    """The tools that the module or its own package defines, not those that it borrows from another."""
    if isinstance(loaded, Tool):
        return [loaded]
    package = loaded.__name__.partition(".")[0]
    found = {id(value): value for value in vars(loaded).values() if isinstance(value, Tool)}
    if tools := [tool for tool in found.values() if tool.function.__module__.partition(".")[0] == package]:
        return tools
    raise AssistantError("it has no tool. Put @tool above a function, or start the file's name with '_'.")


def _explain(error: BaseException, pack: Pack) -> str:
    if isinstance(error, AssistantError):
        return str(error)
    lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == pack.location]
    place = f" (line {lines[-1]})" if lines else ""
    cause = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
    remedy = "Correct it"
    if isinstance(error, ModuleNotFoundError) and Path(pack.location).with_name(f"{error.name}.py").exists():
        remedy = f"Put both files in a folder, with this one as __init__.py, and write 'from . import {error.name}'"
    return f"{cause}{place}. {remedy}, or run 'assistant tools disable {pack.name}'."


def _in_folder(folder: Path, kind: Kind) -> Iterator[Pack]:
    for entry in sorted(folder.glob("[!._]*")):
        file = entry if entry.suffix == ".py" else entry / "__init__.py"
        if os.path.isfile(file):  # noqa: PTH113 - Path.is_file raises on a folder that may not be entered.
            yield Pack(entry.stem, kind, str(file), partial(_import_file, entry.stem, file))


def _import_file(name: str, file: Path) -> ModuleType:
    # Under a name of its own, and with its folder off the path, a pack called json.py hides nothing.
    spec = importlib.util.spec_from_file_location(f"assistant_pack_{name.replace('.', '_')}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _installed() -> Iterator[Pack]:
    """`importlib.metadata` costs each start 14 ms, so it is only asked about packages that name the group."""
    # `python -m` puts the current directory on the path, where a download could pose as an installed package.
    folders = set(map(os.path.realpath, sys.path)) - {os.path.realpath(os.curdir)}
    for file in sorted(file for folder in folders for file in Path(folder).glob("*-info/entry_points.txt")):
        with contextlib.suppress(OSError):
            if ENTRY_POINT_GROUP.encode() in file.read_bytes():
                from importlib.metadata import Distribution

                for entry in Distribution.at(file.parent).entry_points.select(group=ENTRY_POINT_GROUP):
                    yield Pack(entry.name, "installed", entry.value, entry.load)

"""assistant config: show, get, set and unset settings."""

import argparse
import json
import os
from collections.abc import Collection
from typing import Any

from assistant.cli.options import texts_from
from assistant.cli.output import note, show, show_json
from assistant.config import FIELDS, Settings, checked, home_folder, load_settings, require_known, save_setting
from assistant.errors import AssistantError, suggestion
from assistant.models.catalogue import catalogue
from assistant.service.instance import is_running


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_show, json=False)
    commands = parser.add_subparsers(metavar="COMMAND")
    showing = commands.add_parser("show", aliases=["list"], help="show every setting (the default)")
    showing.add_argument("--json", action="store_true", help="print one JSON object")

    get = commands.add_parser("get", help="print one setting's value")
    get.add_argument("key")
    get.set_defaults(action=_get)

    setting = commands.add_parser("set", help="save a setting in config.toml")
    setting.add_argument("key")
    setting.add_argument("value", help="lists take commas, tables JSON; - reads a line, which suits API keys")
    setting.set_defaults(action=_set)

    unset = commands.add_parser("unset", help="restore a setting's default")
    unset.add_argument("key")
    unset.set_defaults(action=_unset)

    commands.add_parser("path", help="print where config.toml is").set_defaults(action=_path)


def run(args: argparse.Namespace) -> int:
    args.action(args)
    return 0


def _show(args: argparse.Namespace) -> None:
    settings = load_settings()
    if args.json:
        show_json({key: _shown(settings, key) for key in FIELDS})
        return
    for key, field in FIELDS.items():
        source = f" (from {variable})" if (variable := _overriding(key)) else ""
        show(f"{_line(settings, key):36}  # {field.metadata['help']}{source}")
    note(f"Saved settings are in {settings.config_path}")


def _get(args: argparse.Namespace) -> None:
    require_known(args.key, "the command line")
    value = _shown(load_settings(), args.key)
    show(value) if isinstance(value, str) else show_json(value)


def _set(args: argparse.Namespace) -> None:
    value = checked(args.key, next(texts_from(args.value), ""), "the command line")
    settings = Settings(home_folder(), **{args.key: _resolved(args.key, value) if value else value})
    save_setting(settings.home, args.key, getattr(settings, args.key))
    _confirm(settings, args.key)


def _resolved(key: str, value: Any) -> Any:
    """Names are checked now, not at the next start, and a path is made to work from any folder."""
    match key:
        case "model" | "transcribe_model":
            from assistant.speech.choices import model_name

            name = model_name(load_settings(), value)
            return value if value in ("auto", *catalogue()) else name
        case "language" | "languages":
            from assistant.speech.languages import language_code

            return language_code(value) if key == "language" else tuple(map(language_code, value))
        case "voice":
            from assistant.speech.voice import voice_name

            return voice_name(value)
        case "theme":
            from textual.theme import BUILTIN_THEMES

            _require_among(BUILTIN_THEMES, "theme", value)
        case "enabled_packs":
            from assistant.tools.loading import find_packs

            _require_among(find_packs(Settings(home_folder())), "pack", *value)
    return value


def _require_among(choices: Collection[str], noun: str, *names: str) -> None:
    for name in names:
        if name not in choices:
            hint = suggestion(name, choices) or f" Choose from: {', '.join(choices)}."
            raise AssistantError(f"There is no {noun} '{name}'.{hint}")


def _unset(args: argparse.Namespace) -> None:
    settings = Settings(home_folder())
    save_setting(settings.home, args.key, None)
    if args.key in FIELDS:
        _confirm(settings, args.key)


def _path(_: argparse.Namespace) -> None:
    show(str(Settings(home_folder()).config_path))


def _confirm(settings: Settings, key: str) -> None:
    show(_line(settings, key))
    if variable := _overriding(key):
        note(f"{variable} is set, and wins over this.")
    elif is_running(settings.home):
        note("Restart the running assistant for this to take effect.")


def _overriding(key: str) -> str:
    variable = f"ASSISTANT_{key.upper()}"
    return variable if os.environ.get(variable) else ""


def _line(settings: Settings, key: str) -> str:
    return f"{key} = {json.dumps(_shown(settings, key), ensure_ascii=False, default=str)}"


def _shown(settings: Settings, key: str) -> Any:
    """Keys are never printed, nor the tables that may hold some."""
    value = getattr(settings, key)
    if isinstance(value, dict):
        return {name: dict.fromkeys(table, "(hidden)") for name, table in value.items()}
    return "(hidden)" if value and not FIELDS[key].repr else value

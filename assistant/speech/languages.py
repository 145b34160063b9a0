"""The languages of speech, by their codes."""

import functools
import locale
import os
import re

from assistant.config import Settings
from assistant.errors import AssistantError, suggestion
from assistant.locales import DEFAULT, LANGUAGES, word_lists


def language_code(name: str) -> str:
    """The code "zh" for "zh", "zh-CN" or "Chinese"; empty for "auto"."""
    if (key := _without_region(name)) not in _codes():
        raise AssistantError(f"There is no language '{name}'.{suggestion(key, _codes()) or ' Use a code such as en.'}")
    return _codes()[key]


def english_name(code: str) -> str:
    return next((names[1] for names in _names(DEFAULT) if names[0] == code), code)


def live_languages(settings: Settings) -> list[str]:
    """The languages that the user speaks: by default the system's, and those that the assistant can answer in."""
    named = [language_code(settings.language)] if settings.language else []
    if not any(named):
        named = [language_code(each) for each in settings.languages]
    if not any(named):
        system = _without_region(os.environ.get("LANG") or locale.getlocale()[0] or "")
        named = [_codes().get(each, "") for each in (system, DEFAULT, *LANGUAGES)]
    return list(dict.fromkeys(filter(None, named)))


@functools.cache
def _codes() -> dict[str, str]:
    return {name: names[0] for each in LANGUAGES for names in _names(each) for name in names} | {"auto": "", "": ""}


def _names(language: str) -> list[list[str]]:
    return [entry.split(":") for entry in word_lists(language, "speech").get("language_names", "").split()]


def _without_region(name: str) -> str:
    return re.split(r"[-_.]", name.strip().casefold())[0]

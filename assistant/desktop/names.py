"""What people call folders, applications and sites, from each language's `words/desktop.toml`."""

import re
from pathlib import Path

import platformdirs

from assistant.locales import DEFAULT, LANGUAGES, pattern, word_lists


def looked_up(table: str, name: str) -> str:
    """The key of the table's entry that the name fits in any language; empty if there is none."""
    entries = (entry for language in LANGUAGES for entry in word_lists(language, "desktop").get(table, {}).items())
    return next((key for key, said in entries if re.fullmatch(said, name, re.IGNORECASE)), "")


def bare(name: str) -> str:
    """Without words such as "the" and "app"."""
    name = re.sub(f"(?i)^{pattern('desktop', 'before_name')}", "", name)
    return re.sub(f"(?i)(?<=.){pattern('desktop', 'after_name')}$", "", name).strip()


def user_folders() -> dict[str, Path]:
    """The home and its standard folders, such as "downloads"."""
    kinds = word_lists(DEFAULT, "desktop")["folders"]
    return {kind: Path.home() if kind == "home" else getattr(platformdirs, f"user_{kind}_path")() for kind in kinds}

"""The applications in the desktop's menu. Other programs, such as reboot, are never started by name."""

import configparser
import contextlib
import csv
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from assistant.desktop.opening import show, start
from assistant.desktop.programs import desktop_kind, powershell, run
from assistant.errors import AssistantError
from assistant.locales import in_any_language, pattern

_MAC_FOLDERS = ("/Applications", "/System/Applications", "~/Applications")


@dataclass(frozen=True)
class Application:
    """An entry of the desktop's menu."""

    # Its file; on Windows, its place in the shell's folder of applications.
    address: str
    # The first is the one to show.
    names: tuple[str, ...]
    # What it is, such as "Web Browser".
    kinds: tuple[str, ...] = ()
    # What its windows may give as their application, in lower case.
    window_classes: tuple[str, ...] = ()

    def start(self) -> None:
        if self.address.endswith(".desktop"):
            start("gio", "launch", self.address)
        else:
            show(self.address)


def installed() -> list[Application]:
    match desktop_kind():
        case "macos":
            folders = [Path(folder).expanduser() for folder in _MAC_FOLDERS]
            paths = [path for folder in folders for each in ("*.app", "Utilities/*.app") for path in folder.glob(each)]
            return [Application(str(path), (path.stem,)) for path in paths]
        case "windows":
            # The menu's folders lack the Store's applications, Notepad and Calculator among them.
            rows = csv.DictReader(powershell("Get-StartApps | ConvertTo-Csv -NoTypeInformation").splitlines())
            found = [Application(f"shell:AppsFolder\\{row['AppID']}", (row["Name"],)) for row in rows]
            uninstaller = re.compile(pattern("desktop", "uninstaller"), re.IGNORECASE)
            return [each for each in found if not uninstaller.search(f"{each.names[0]} {each.address}")]
    return list(filter(None, map(_read_entry, _desktop_entries())))


def default_browser() -> str:
    """The file name of the default browser's menu entry; empty where the desktop does not tell."""
    with contextlib.suppress(AssistantError):
        return run("xdg-settings", "get", "default-web-browser").strip()
    return ""


def _desktop_entries() -> list[Path]:
    """The files of the menu. The user's entry hides the system's of the same name."""
    own = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    folders = [Path(folder, "applications").expanduser() for folder in reversed([own, *shared])]
    return list({path.name: path for folder in folders for path in sorted(folder.rglob("*.desktop"))}.values())


def _read_entry(path: Path) -> Application | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=")
    try:
        parser.read(path, encoding="utf-8")
        entry = parser["Desktop Entry"]
        names = (entry["Name"], *_translations(entry, "Name"), path.stem.rpartition(".")[2])
    except (configparser.Error, KeyError, UnicodeDecodeError):
        return None
    if "true" in (entry.get("NoDisplay"), entry.get("Hidden")) or entry.get("Type") != "Application":
        return None
    if "TryExec" in entry and not shutil.which(entry["TryExec"]):
        return None
    kinds = (
        entry.get("GenericName", ""),
        *_translations(entry, "GenericName"),
        *entry.get("Categories", "").split(";"),
    )
    classes = (path.stem.lower(), entry.get("StartupWMClass", "").lower())
    return Application(str(path), *(tuple(filter(None, each)) for each in (names, kinds, classes)))


def _translations(entry: configparser.SectionProxy, key: str) -> list[str]:
    return [entry.get(f"{key}[{locale}]", "") for locale in in_any_language("desktop", "menu_locales")]

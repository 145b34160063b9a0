"""Opens applications, folders, files and web sites by the names that people say."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.desktop import opening
from assistant.desktop.names import bare, looked_up, user_folders
from assistant.locales import pattern
from assistant.tools.builtin.arguments import Ambiguous, Choice, best_matches, name_key, tidy
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

if TYPE_CHECKING:
    from assistant.desktop.applications import Application

_MAX_TARGET_CHARACTERS = 2000
# Some country codes are far more often a file's ending.
_DOMAIN = (
    r"(?i)(?:[a-z\d][a-z\d-]*\.)+(?:com|org|net|edu|gov|info|dev|app|xyz|(?!md|py|sh|js|ts|rs|gz|db)[a-z]{2})"
    r"(?::\d+)?(?:[/?#]\S*)?"
)


@tool
def open(context: Context, target: str) -> Result:
    """Open an application, a folder, a file or a web address."""
    target = tidy(context, target, _MAX_TARGET_CHARACTERS)
    name = bare(target)
    place = target if opening.is_url(target) else named_path(target, name)
    if not place and (application := _application(context, name)):
        application.start()
        place = application.names[0]
    elif place := place or _site(name) or _path_nearby(context, name):
        opening.launch(place)
    else:
        raise NothingFound(context.reply("desktop.nothing_to_open", name=name))
    return Result(context.reply("desktop.opened", place=place))


def named_path(target: str, name: str) -> str:
    """The target if it is a path, else the standard folder of that name, else empty."""
    if re.match(r"~$|/|(?:~|\.\.?|[A-Za-z]:)[\\/]", target):
        return target
    folder = looked_up("folders", name)
    return folder and str(user_folders()[folder])


def named_folder(context: Context, name: str) -> Path:
    """A standard folder, a path, or a folder in the current one or the home."""
    if known := named_path(name, bare(name)):
        paths = [Path(known).expanduser()]
    else:
        wanted = (name.casefold(), bare(name).casefold())
        paths = [Path(name).expanduser(), *(path for path in Path.home().glob("*") if path.name.casefold() in wanted)]
    if folder := next(filter(os.path.isdir, paths), None):
        return folder.absolute()
    raise NothingFound(context.reply("desktop.no_such_folder", name=name))


def _application(context: Context, name: str) -> "Application | None":
    from assistant.desktop.applications import default_browser, installed

    applications = installed()
    name = looked_up("nicknames", name) or name
    found = [each for each in applications if name_key(name) in map(name_key, each.names)]
    if not found and (kind := looked_up("applications", name)):
        # Only Linux's menu has categories. Elsewhere an application's name tells its kind.
        found = [each for each in applications if kind in (each.kinds or [looked_up("applications", each.names[0])])]
        if kind == "WebBrowser" and len(found) > 1:
            preferred = default_browser()
            found = [each for each in found if Path(each.address).name == preferred] or found
    # "Google" is the site, although Google Chrome has that word.
    if not found and name and not _site(name):
        named = [(each, label) for each in applications for label in each.names]
        found = [each for each, _ in best_matches(name, named, lambda pair: pair[1])]
    distinct = {each.names[0]: each for each in found}
    if len(distinct) > 1:
        raise Ambiguous(context, [Choice(each, {"target": each}) for each in sorted(distinct)])
    return next(iter(distinct.values()), None)


def _site(name: str) -> str:
    spelled = re.sub(pattern("desktop", "slash"), "/", re.sub(pattern("desktop", "dot"), ".", name)).rstrip(".")
    address = looked_up("sites", name) or spelled
    if re.fullmatch(r"localhost(?::\d+)?(?:/\S*)?", address):
        return f"http://{address}"
    return f"https://{address}" if re.fullmatch(_DOMAIN, address) else ""


def _path_nearby(context: Context, name: str) -> str:
    """A file or folder of that name in the current folder, or directly in one of the user's."""
    folders = [Path.cwd(), *user_folders().values()]
    wanted = name.casefold()
    found = {
        str(path.resolve())
        for folder in folders
        for path in folder.glob("*")
        if wanted in (path.name.casefold(), path.stem.casefold())
    }
    if len(found) > 1:
        raise Ambiguous(context, [Choice(each, {"target": each}) for each in sorted(found)])
    return found.pop() if found else ""

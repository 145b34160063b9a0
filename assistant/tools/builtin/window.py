"""Windows and workspaces."""

import re
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Literal, NamedTuple

from assistant.desktop.names import bare, looked_up
from assistant.desktop.programs import soon
from assistant.desktop.window_managers.base import Window, WindowAction, WindowManager
from assistant.errors import AssistantError
from assistant.locales import pattern
from assistant.text import short_reply
from assistant.tools.builtin.arguments import Ambiguous, Choice, best_matches, name_key, tidy
from assistant.tools.context import Context
from assistant.tools.definition import NeedsAnswer, NothingFound, Result, tool

if TYPE_CHECKING:
    from assistant.desktop.applications import Application

_MAX_TITLE_CHARACTERS = 80
_CLOSES_WITHIN_SECONDS = 1.5
_HAS_COMPLIED: dict[WindowAction, Callable[[Window], bool]] = {
    "switch": lambda window: window.focused,
    "minimize": lambda window: window.minimized,
    "maximize": lambda window: window.maximized,
    "restore": lambda window: not window.minimized,
}


class NamedWindow(NamedTuple):
    """A window with the names of its application, of which the first is shown."""

    window: Window
    names: tuple[str, ...]
    kinds: tuple[str, ...]

    @property
    def label(self) -> str:
        title = " ".join(self.window.title[:_MAX_TITLE_CHARACTERS].split())
        return title if self.names[0].casefold() in title.casefold() else f"{self.names[0]}: {title}".strip(": ")


@tool(outside_text=True)
def window(
    context: Context,
    action: Literal[WindowAction, "quit", "minimize_all", "list", "workspace", "move"],
    name: str = "",
    workspace: str = "",
    sure: str = "",
) -> Result:
    """Act on the window of an application or title `name`, else the focused one. `workspace`: 1, 2, next, previous."""
    from assistant.desktop.window_managers.choice import window_manager

    manager = window_manager()
    if action == "workspace":
        return _change_workspace(context, manager, workspace)
    if action == "minimize_all":
        manager.show_desktop()
        return Result(context.reply("desktop.window_minimize_all"))
    windows = _named(manager.windows())
    if action == "list":
        labels = "\n".join(each.label for each in windows)
        text = _with_caveat(context, manager, "desktop.windows", count=len(windows), windows=labels)
        return Result(text, [asdict(each.window) for each in windows], unchanged=True)

    name = bare(tidy(context, name))
    meant, by_title = _meant(context, manager, windows, name)
    if action in ("close", "quit"):
        # A title may name only the page or the folder that a window shows just now.
        if by_title and len(meant) == 1 and short_reply(sure) != "yes":
            raise NeedsAnswer(context.reply("desktop.close_by_title", window=meant[0].label), "sure")
        if action == "quit" and not by_title:
            meant = [each for each in windows if each.names[0] == meant[0].names[0]]
        elif len(meant) > 1:
            raise _which(context, meant)
        return _close(context, manager, meant)
    if action == "move":
        number = _workspace_number(context, manager, workspace)
        manager.move(meant[0].window, number)
        _await(context, manager, meant[0].window, lambda each: each.workspace == number)
        return Result(context.reply("desktop.window_move", name=meant[0].names[0], number=number))
    # Someone who asks for the application that they are in wants its other window.
    if action == "switch":
        meant.sort(key=lambda each: each.window.focused)
    for each in meant if action == "minimize" else meant[:1]:
        manager.act(action, each.window)
        _await(context, manager, each.window, _HAS_COMPLIED[action])
    return Result(context.reply(f"desktop.window_{action}", name=meant[0].names[0]))


def _named(windows: list[Window]) -> list[NamedWindow]:
    from assistant.desktop.applications import installed

    by_class: dict[str, Application] = {name: each for each in installed() for name in each.window_classes}
    named = []
    for each in windows:
        classes = each.application.split()[::-1]
        entry = next(filter(None, (by_class.get(name.lower()) for name in (*classes, each.application))), None)
        own_names = [name.rpartition(".")[2] for name in classes] or [each.title[:_MAX_TITLE_CHARACTERS]]
        named.append(NamedWindow(each, (*(entry.names if entry else ()), *own_names), entry.kinds if entry else ()))
    return named


def _meant(
    context: Context, manager: WindowManager, windows: list[NamedWindow], name: str
) -> tuple[list[NamedWindow], bool]:
    """The windows of one application that the name fits, and whether only their titles did."""
    if not name or re.fullmatch(pattern("desktop", "this_window"), name, re.IGNORECASE):
        if focused := [each for each in windows if each.window.focused]:
            return focused, False
        raise NothingFound(_with_caveat(context, manager, "desktop.no_focus"))
    of_application = _of_application(windows, name)
    if not (found := of_application or best_matches(name, windows, lambda each: each.window.title)):
        raise NothingFound(_with_caveat(context, manager, "desktop.no_such_window", name=name))
    if len({each.names[0] for each in found}) > 1:
        raise _which(context, found)
    return found, not of_application


def _of_application(windows: list[NamedWindow], name: str) -> list[NamedWindow]:
    if name.startswith("#"):
        return [each for each in windows if name == f"#{each.window.id}"]
    name, kind = looked_up("nicknames", name) or name, looked_up("applications", name)
    exact = [each for each in windows if name_key(name) in map(name_key, each.names) or kind in each.kinds]
    pairs = [(each, label) for each in windows for label in each.names]
    return exact or list(dict.fromkeys(each for each, _ in best_matches(name, pairs, lambda pair: pair[1])))


def _which(context: Context, windows: list[NamedWindow]) -> Ambiguous:
    return Ambiguous(context, [Choice(each.label, {"name": f"#{each.window.id}"}) for each in windows])


def _close(context: Context, manager: WindowManager, meant: list[NamedWindow]) -> Result:
    from assistant.desktop.focus import is_own

    targets = {each.window for each in meant}
    if any(map(is_own, targets)):
        raise AssistantError(context.reply("desktop.closes_assistant"))
    for each in meant:
        manager.act("close", each.window)
    has_closed = soon(lambda: targets.isdisjoint(manager.windows()), _CLOSES_WITHIN_SECONDS)
    return Result(context.reply(f"desktop.window_{'closed' if has_closed else 'still_open'}", name=meant[0].names[0]))


def _change_workspace(context: Context, manager: WindowManager, workspace: str) -> Result:
    if not workspace:
        return Result(context.reply("desktop.workspace", number=manager.workspaces()[0]), unchanged=True)
    number = _workspace_number(context, manager, workspace)
    manager.go_to(number)
    if not soon(lambda: manager.workspaces()[0] == number):
        raise AssistantError(context.reply("desktop.not_complied"))
    return Result(context.reply("desktop.workspace", number=number))


def _workspace_number(context: Context, manager: WindowManager, workspace: str) -> int:
    current, count = manager.workspaces()
    if not (said := re.fullmatch(r"next|previous|\d{1,4}", workspace.strip())):
        raise AssistantError(context.reply("desktop.which_workspace"))
    number = int({"next": current + 1, "previous": current - 1}.get(said[0], said[0]))
    if not 1 <= number <= count:
        raise AssistantError(context.reply("desktop.no_such_workspace", number=number, count=count))
    return number


def _await(context: Context, manager: WindowManager, target: Window, is_done: Callable[[Window], bool]) -> None:
    if not soon(lambda: any(each == target and is_done(each) for each in manager.windows())):
        raise AssistantError(context.reply("desktop.not_complied"))


def _with_caveat(context: Context, manager: WindowManager, key: str, **values: object) -> str:
    text = context.reply(key, **values)
    return text if manager.sees_all else f"{text}\n{context.reply('desktop.gnome_hides_windows')}"

"""Sway, through `swaymsg`. It tiles, so its scratchpad stands for minimised and its full screen for maximised."""

import json
from collections.abc import Iterator
from typing import Any

from assistant.desktop.programs import NotAvailable, run
from assistant.desktop.window_managers.base import Window, WindowAction
from assistant.desktop.window_managers.ewmh import require_gentle_close

# Sway makes a workspace when it is asked for.
_HIGHEST_WORKSPACE = 99
# Sway's "kill" only asks the window to close.
_COMMANDS = {
    "switch": "focus",
    "close": "kill",
    "minimize": "move scratchpad",
    "maximize": "focus, fullscreen enable",
    "restore": "focus, fullscreen disable",
}


class Sway:
    sees_all = True

    def windows(self) -> list[Window]:
        return list(_windows_in(_ask("get_tree"), {}))

    def act(self, action: WindowAction, window: Window) -> None:
        if action == "close":
            require_gentle_close(window.title)
        # A window that comes back from the scratchpad would float over the others.
        back = "focus, floating disable, " if window.minimized and action not in ("close", "minimize") else ""
        run("swaymsg", f"[con_id={window.id}] {back}{_COMMANDS[action]}")

    def show_desktop(self) -> None:
        raise NotAvailable("showing_desktop")

    def workspaces(self) -> tuple[int, int]:
        return next(max(0, each["num"]) for each in _ask("get_workspaces") if each["focused"]), _HIGHEST_WORKSPACE

    def go_to(self, workspace: int) -> None:
        run("swaymsg", "--", f"workspace --no-auto-back-and-forth number {workspace}")

    def move(self, window: Window, workspace: int) -> None:
        run("swaymsg", "--", f"[con_id={window.id}] move --no-auto-back-and-forth to workspace number {workspace}")


def _ask(question: str) -> Any:
    return json.loads(run("swaymsg", "--raw", "--type", question))


def _windows_in(node: dict[str, Any], workspace: dict[str, Any]) -> Iterator[Window]:
    if "pid" in node:
        yield Window(
            node["id"],
            node.get("app_id") or node.get("window_properties", {}).get("class", ""),
            node["pid"],
            node["name"] or "",
            node["focused"],
            minimized=workspace["name"] == "__i3_scratch",
            maximized=bool(node["fullscreen_mode"]),
            workspace=max(0, workspace.get("num", 0)),
        )
    children = {child["id"]: child for child in node["nodes"] + node["floating_nodes"]}
    # "focus" lists the children as they were last used.
    for child in dict.fromkeys([*filter(children.__contains__, node["focus"]), *children]):
        yield from _windows_in(children[child], node if node["type"] == "workspace" else workspace)

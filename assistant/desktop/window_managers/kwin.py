"""KDE on Wayland. KWin shows its windows only to scripts, so each request is one short run of `kwin.js`."""

import json
import tempfile
from pathlib import Path
from typing import Any

from assistant.desktop import bus
from assistant.desktop.window_managers.base import Window, WindowAction
from assistant.desktop.window_managers.ewmh import require_gentle_close
from assistant.errors import AssistantError
from assistant.locales import Message

_SERVICE = "org.kde.KWin"


class KWin:
    sees_all = True

    def windows(self) -> list[Window]:
        return [Window(**each) for each in _ask("windows")]

    def act(self, action: WindowAction, window: Window) -> None:
        if action == "close":
            require_gentle_close(window.title)
        _ask(action, id=window.id)

    def show_desktop(self) -> None:
        # KWin's own "show desktop" ends as soon as the program that asked for it leaves the bus.
        _ask("minimizeAll")

    def workspaces(self) -> tuple[int, int]:
        current, count = _ask("workspaces")
        return current, count

    def go_to(self, workspace: int) -> None:
        bus.call(_SERVICE, "/KWin", f"{_SERVICE}.setCurrentDesktop", "i", workspace)

    def move(self, window: Window, workspace: int) -> None:
        _ask("move", id=window.id, workspace=workspace)


def _ask(action: str, **values: Any) -> Any:
    with bus.connected(_SERVICE) as session, tempfile.NamedTemporaryFile("w", suffix=".js") as script:

        def scripting(method: str, *arguments: str) -> None:
            session.call("/Scripting", f"org.kde.kwin.Scripting.{method}", "s" * len(arguments), *arguments)

        request = {"action": action, "replyTo": session.name, **values}
        script.write(f"const request = {json.dumps(request)};\n{Path(__file__).with_suffix('.js').read_text()}")
        script.flush()
        with session.expecting("method_call", "local.Assistant", "Answer") as next_message:
            scripting("loadScript", script.name, script.name)
            try:
                scripting("start")
                answer = json.loads(next_message().body[0])
            finally:
                scripting("unloadScript", script.name)
    if "error" in answer:
        raise AssistantError(Message("desktop.service_refused", service="KWin", method=action, reason=answer["error"]))
    return answer.get("result")

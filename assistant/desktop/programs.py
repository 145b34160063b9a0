"""Runs the desktop's own helper programs: always an argument list, never a shell."""

import os
import platform
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import Any

from assistant.errors import AssistantError
from assistant.locales import Message

_TIMEOUT_SECONDS = 5
_POLL_SECONDS = 0.05
# Whatever the user's locale, wtype reads UTF-8 and pactl's reports are not translated.
_LOCALE = {"LC_ALL": "C.UTF-8", "LANGUAGE": ""}
# On Windows, PowerShell would otherwise change the code page and font of the console that the screen is drawn in.
_OWN_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_POWERSHELL_SECONDS = 15
_SECRET = re.compile(r"ASSISTANT_(?:LLM_.*|MCP_SERVERS|PACKS|.*(?:KEY|TOKEN))|.*_API_KEY", re.IGNORECASE)


def desktop_kind() -> str:
    """One of "macos", "windows", "wayland" and "x11"; empty where there is no screen."""
    if kind := {"Darwin": "macos", "Windows": "windows"}.get(platform.system()):
        return kind
    return "wayland" if os.environ.get("WAYLAND_DISPLAY") else "x11" if os.environ.get("DISPLAY") else ""


def no_screen() -> AssistantError:
    return AssistantError(Message("desktop.no_screen"))


class MissingProgram(AssistantError):
    """A helper program is not installed."""

    def __init__(self, name: str) -> None:
        super().__init__(Message("desktop.missing_program", name=name))


class NotAvailable(AssistantError):
    """This desktop offers no way to do something. `feature` is named by the reply `desktop.feature_NAME`."""

    def __init__(self, feature: str) -> None:
        super().__init__(Message("desktop.not_available", feature=Message(f"desktop.feature_{feature}")))


def linux_desktop(feature: str) -> str:
    """The kind of desktop, for a feature that only Linux has here: "wayland" or "x11"."""
    if not (kind := desktop_kind()):
        raise no_screen()
    if kind not in ("wayland", "x11"):
        raise NotAvailable(feature)
    return kind


def run(
    *command: str, text: str = "", variables: Mapping[str, str] = {}, timeout_seconds: float = _TIMEOUT_SECONDS
) -> str:
    """The program's output, given `text` as its input."""
    done = _finished(command, text, variables, timeout_seconds, capture_output=True)
    # ydotool complains on standard output.
    _require_success(command[0], done.returncode, done.stderr.strip() or done.stdout)
    return str(done.stdout)


def hand_over(*command: str, text: str = "", variables: Mapping[str, str] = {}) -> None:
    """Runs a program that leaves a part of itself behind, which would hold a pipe open, to serve text or a lock."""
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:
        apart = {"stdout": subprocess.DEVNULL, "stderr": complaints, "start_new_session": True}
        status = _finished(command, text, variables, _TIMEOUT_SECONDS, **apart).returncode
        complaints.seek(0)
        _require_success(command[0], status, complaints.read())


def soon(condition: Callable[[], object], seconds: float = 4) -> bool:
    """Whether the condition comes true in that time. Desktops carry out most requests after they have answered."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def program_name(process_id: int) -> str:
    """Empty if it is not known."""
    import psutil

    try:
        return psutil.Process(process_id).name()
    except (psutil.Error, OSError):
        return ""


def _finished(
    command: tuple[str, ...], text: str, variables: Mapping[str, str], timeout_seconds: float, **streams: Any
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            input=text,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, **_LOCALE, **variables},
            creationflags=_OWN_CONSOLE,
            timeout=timeout_seconds,
            **streams,
        )
    except FileNotFoundError:
        raise MissingProgram(command[0]) from None
    except subprocess.TimeoutExpired:
        raise AssistantError(Message("desktop.program_silent", name=command[0], seconds=timeout_seconds)) from None


def _require_success(name: str, status: int, complaint: str) -> None:
    if status:
        reason = complaint.strip().partition("\n")[0].rstrip(".") or f"exit status {status}"
        raise AssistantError(Message("desktop.program_failed", name=name, reason=reason))


def applescript(script: str, *arguments: str) -> str:
    """The script finds its arguments in `argv`, so they are never read as code."""
    return run("osascript", "-e", f"on run argv\n{script}\nend run", "--", *arguments).strip()


def powershell(script: str, **variables: str) -> str:
    """The script finds its arguments in `$env:`, so they are never read as code."""
    script = f"$ErrorActionPreference = 'Stop'; [Console]::OutputEncoding = [Text.UTF8Encoding]::new(); {script}"
    # By its whole path, because Windows looks for a program in the current folder first.
    program = os.path.expandvars(r"%SystemRoot%\System32\WindowsPowerShell\v1.0\powershell.exe")
    command = (program, "-NoProfile", "-NonInteractive", "-Command", script)
    return run(*command, variables=variables, timeout_seconds=_POWERSHELL_SECONDS).strip()


def user_environment() -> dict[str, str]:
    """The environment for a program that the user asked for: this process's, without the keys to chat models."""
    return {name: value for name, value in os.environ.items() if not _SECRET.fullmatch(name)}

"""Runs the desktop's own helper programs: always an argument list, never a shell."""

import os
import platform
import re
import subprocess
from collections.abc import Mapping

from assistant.errors import AssistantError
from assistant.locales import Message

_TIMEOUT_SECONDS = 5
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


def run(
    *command: str, text: str = "", variables: Mapping[str, str] = {}, timeout_seconds: float = _TIMEOUT_SECONDS
) -> str:
    """The program's output, given `text` as its input."""
    try:
        done = subprocess.run(
            command,
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, **_LOCALE, **variables},
            creationflags=_OWN_CONSOLE,
            timeout=timeout_seconds,
        )
    except FileNotFoundError:
        raise MissingProgram(command[0]) from None
    except subprocess.TimeoutExpired:
        raise AssistantError(Message("desktop.program_silent", name=command[0], seconds=timeout_seconds)) from None
    if done.returncode:
        # ydotool complains on standard output.
        complaint = (done.stderr.strip() or done.stdout.strip()).partition("\n")[0].rstrip(".")
        reason = complaint or f"exit status {done.returncode}"
        raise AssistantError(Message("desktop.program_failed", name=command[0], reason=reason))
    return done.stdout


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

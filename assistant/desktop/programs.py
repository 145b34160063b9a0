"""Runs the desktop's own helper programs: always an argument list, never a shell."""

import os
import platform
import re
import subprocess
from collections.abc import Mapping

from assistant.errors import AssistantError

_TIMEOUT_SECONDS = 5
_SECRET = re.compile(r"ASSISTANT_(?:LLM_.*|MCP_SERVERS|PACKS|.*(?:KEY|TOKEN))|.*_API_KEY", re.IGNORECASE)


def desktop_kind() -> str:
    """One of "macos", "windows", "wayland" and "x11"; empty where there is no screen."""
    if kind := {"Darwin": "macos", "Windows": "windows"}.get(platform.system()):
        return kind
    return "wayland" if os.environ.get("WAYLAND_DISPLAY") else "x11" if os.environ.get("DISPLAY") else ""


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
            env={**os.environ, **variables},
            timeout=timeout_seconds,
        )
    except FileNotFoundError:
        raise AssistantError(f"The program '{command[0]}' is missing. Install it.") from None
    except subprocess.TimeoutExpired:
        raise AssistantError(f"'{command[0]}' did not answer within {timeout_seconds:g} seconds.") from None
    if done.returncode:
        reason = done.stderr.strip().partition("\n")[0] or f"exit status {done.returncode}"
        raise AssistantError(f"'{command[0]}' failed: {reason.rstrip('.')}.")
    return done.stdout


def applescript(script: str, *arguments: str) -> str:
    """The script finds its arguments in `argv`, so they are never read as code."""
    return run("osascript", "-e", f"on run argv\n{script}\nend run", "--", *arguments).strip()


def powershell(script: str, **variables: str) -> str:
    """The script finds its arguments in `$env:`, so they are never read as code."""
    script = f"$ErrorActionPreference = 'Stop'; [Console]::OutputEncoding = [Text.UTF8Encoding]::new(); {script}"
    return run("powershell", "-NoProfile", "-NonInteractive", "-Command", script, variables=variables).strip()


def user_environment() -> dict[str, str]:
    """The environment for a program that the user asked for: this process's, without the keys to chat models."""
    return {name: value for name, value in os.environ.items() if not _SECRET.fullmatch(name)}

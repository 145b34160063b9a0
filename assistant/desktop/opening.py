"""Opens files, folders and addresses with the user's own programs, and starts applications."""

import os
import re
import subprocess
import threading
from pathlib import Path

from assistant.desktop.programs import MissingProgram, desktop_kind, no_screen, user_environment
from assistant.errors import AssistantError
from assistant.locales import Message

_URL_SCHEMES = ("http", "https", "mailto")
# Desktops run these when asked to open them.
_PROGRAM_SUFFIX = (
    r"(?i)\.(?:app|appimage|application|appref-ms|bat|chm|cmd|com|command|cpl|desktop|exe|fileloc|hta|inetloc|jar|jnlp"
    r"|jse?|lnk|ms[cip]|pif|ps1|py[cwz]?|reg|run|sc[fr]|sh|terminal|tool|url|vb[es]|workflow|ws[fh])"
)
_FAILS_WITHIN_SECONDS = 0.3


def is_url(target: str) -> bool:
    return target.partition(":")[0].lower() in _URL_SCHEMES and ":" in target


def launch(target: str) -> None:
    """Shows a web address, a folder or a document. It never runs a file."""
    if not is_url(target):
        # An absolute path cannot be taken for an option.
        path = Path(target).expanduser()
        if not os.path.exists(path):  # noqa: PTH110 (unlike Path.exists, it takes any text)
            raise AssistantError(Message("desktop.no_such_path", path=path))
        path = path.resolve()
        if re.fullmatch(_PROGRAM_SUFFIX, path.suffix) or (
            not path.suffix and path.is_file() and os.access(path, os.X_OK)
        ):
            raise AssistantError(Message("desktop.is_program", path=path))
        target = str(path)
    show(target)


def show(target: str) -> None:
    """Hands an address or an absolute path to the desktop, unchecked."""
    if desktop_kind() == "windows":
        try:
            os.startfile(target)  # type: ignore[attr-defined]
        except OSError as error:
            raise AssistantError(Message("desktop.windows_cannot_open", target=target, reason=error.strerror)) from None
    else:
        start("open" if desktop_kind() == "macos" else "xdg-open", target)


def start(*command: str) -> None:
    """Starts a program that outlives the assistant, and waits only long enough to see it fail at once."""
    if not desktop_kind():
        raise no_screen()
    silent = subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            command, stdin=silent, stdout=silent, stderr=silent, env=user_environment(), start_new_session=True
        )
    except FileNotFoundError:
        raise MissingProgram(command[0]) from None
    try:
        if status := process.wait(_FAILS_WITHIN_SECONDS):
            raise AssistantError(Message("desktop.start_failed", command=" ".join(command), status=status))
    except subprocess.TimeoutExpired:
        threading.Thread(target=process.wait, daemon=True).start()

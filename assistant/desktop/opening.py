"""Opens files, folders and addresses with the user's own programs, and starts applications."""

import os
import re
import subprocess
import threading
from pathlib import Path

from assistant.desktop.programs import desktop_kind, missing_program, no_screen, user_environment
from assistant.errors import AssistantError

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
            raise AssistantError(f"{path} does not exist. Check the name.", zh=f"{path}不存在，请检查名字。")
        path = path.resolve()
        if re.fullmatch(_PROGRAM_SUFFIX, path.suffix) or (
            not path.suffix and path.is_file() and os.access(path, os.X_OK)
        ):
            raise AssistantError(
                f"{path} is a program, and opening it would run it. Open its folder instead.",
                zh=f"{path}是程序，打开就会运行。请改为打开它所在的文件夹。",
            )
        target = str(path)
    show(target)


def show(target: str) -> None:
    """Hands an address or an absolute path to the desktop, unchecked."""
    if desktop_kind() == "windows":
        try:
            os.startfile(target)  # type: ignore[attr-defined]
        except OSError as error:
            raise AssistantError(
                f"Windows cannot open {target}: {error.strerror}.", zh=f"Windows无法打开{target}：{error.strerror}。"
            ) from None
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
        raise missing_program(command[0]) from None
    try:
        if status := process.wait(_FAILS_WITHIN_SECONDS):
            raise AssistantError(
                f"'{' '.join(command)}' failed with status {status}. Try it in a terminal.",
                zh=f"{command[0]}失败，退出状态为{status}。请在终端里试一试。",
            )
    except subprocess.TimeoutExpired:
        threading.Thread(target=process.wait, daemon=True).start()

"""What the system must have before a model can run."""

import ctypes
import sys

from assistant.errors import AssistantError

# CTranslate2 and ONNX Runtime link to these, and neither their wheels nor Python bring them.
_WINDOWS_LIBRARIES = ("msvcp140.dll", "msvcp140_1.dll")


def require_runtime() -> None:
    """Without it, their import fails with a message that names only their own files."""
    for name in _WINDOWS_LIBRARIES if sys.platform == "win32" else ():
        try:
            ctypes.CDLL(name)
        except OSError:
            raise AssistantError(
                f"Models need the Microsoft Visual C++ runtime, and {name} is missing. "
                "Install it with 'winget install Microsoft.VCRedist.2015+.x64', and start again."
            ) from None

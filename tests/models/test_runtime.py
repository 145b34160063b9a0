from types import SimpleNamespace

import pytest

from assistant.errors import AssistantError
from assistant.models import runtime
from assistant.models.cache import ensure


def test_windows_without_the_runtime_is_told_before_any_download(monkeypatch, tmp_path):
    monkeypatch.setenv("ASSISTANT_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(runtime, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(runtime, "_WINDOWS_LIBRARIES", ["absent.dll"])
    with pytest.raises(AssistantError, match=r"Visual C\+\+ runtime, and absent.dll is missing.*winget install"):
        ensure("tiny")
    assert not (tmp_path / "models").exists()

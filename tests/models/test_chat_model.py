"""A chat model in one step. The small test model stands in for the catalogue's, on a hub on this machine."""

import hashlib
import io
import os
from dataclasses import replace

import pytest

from assistant.agent.chat import embedded, installing
from assistant.cli.main import _run
from assistant.config import load_settings, save_setting
from assistant.errors import AssistantError
from assistant.models.cache import is_cached
from assistant.models.catalogue import catalogue
from assistant.threads import no_progress
from support.screen import screen
from support.tiny_llm import tiny_gguf

QUESTION = "What is the capital of France? Answer in one word."


@pytest.fixture(scope="module")
def weights():
    return tiny_gguf().read_bytes()


@pytest.fixture
def small_chat_model(weights, hub, monkeypatch):
    hub.files["small.gguf"] = weights
    entry = replace(catalogue()["chat"], files=["small.gguf"], sha256=hashlib.sha256(weights).hexdigest())
    monkeypatch.setitem(catalogue(), "chat", replace(entry, download_mb=271, disk_mb=271))
    monkeypatch.delenv("ASSISTANT_LLM_URL")
    monkeypatch.setenv("ASSISTANT_LLM_TEMPERATURE", "0")
    monkeypatch.setenv("ASSISTANT_CONTEXT_TOKENS", "512")
    save_setting(load_settings().home, "llm_url", "off")


def test_the_command_shows_the_size_and_waits_for_a_yes(small_chat_model, monkeypatch, capsys):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for reply, status, url in (("", 1, "off"), ("y\n", 0, "local")):
        monkeypatch.setattr("sys.stdin", io.StringIO(reply))
        assert _run(["models", "chat"]) == status
        assert "271 MB" in capsys.readouterr().err
        assert (load_settings().llm_url, is_cached("chat")) == (url, not status)


async def test_the_screen_installs_it_and_uses_it_at_once(small_chat_model):
    async with screen(size=(100, 30)) as user:
        await user.press("ctrl+p")
        await user.type("chat model")
        await user.sees("Download one that runs")
        await user.press("enter")
        await user.sees("271 MB")
        assert not is_cached("chat")
        await user.press("ctrl+y")
        await user.sees("The chat model is in use")
        reply = await user.assistant.model.complete(QUESTION)
    assert "Paris" in reply


def test_a_file_that_does_not_load_changes_no_setting(small_chat_model, hub, monkeypatch):
    hub.files["small.gguf"] = b"no model"
    monkeypatch.setitem(
        catalogue(), "chat", replace(catalogue()["chat"], sha256=hashlib.sha256(b"no model").hexdigest())
    )
    with pytest.raises(AssistantError, match="cannot be loaded"):
        installing.install(load_settings(), no_progress)
    assert load_settings().llm_url == "off"


def test_a_variable_that_would_override_it_is_named(settings):
    with pytest.raises(AssistantError, match="ASSISTANT_LLM_URL would override"):
        installing.offer(settings)


def test_an_installer_that_fails_gives_its_reason(settings, tmp_path, monkeypatch):
    (uv := tmp_path / "uv").write_text('#!/bin/sh\necho "no network for $5" >&2; exit 1')
    uv.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(embedded, "is_installed", lambda: False)
    with pytest.raises(AssistantError, match=r"no network for xllamacpp>=.*scripts/setup llm"):
        installing.install(settings, no_progress)

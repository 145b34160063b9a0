import io
import re
import shutil
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import constants

from assistant.config import models_folder
from assistant.errors import AssistantError
from assistant.models.cache import ensure, is_cached, remove
from assistant.models.catalogue import catalogue
from support.rigs import wait_for


def stored_files():
    return sorted(path.name for path in models_folder().rglob("*.*") if path.is_file())


def stop_at_one_megabyte(label, done, total):
    if done == 1:
        raise KeyboardInterrupt


def test_every_model_is_pinned():
    for entry in catalogue().values():
        assert re.fullmatch("[0-9a-f]{64}", entry.sha256)
        assert re.fullmatch("[0-9a-f]{40}", entry.revision) if entry.files else entry.revision in entry.source


def test_a_model_is_fetched_once_at_its_revision(hub, publish):
    content, reports = publish(), []
    assert not is_cached("sample")
    assert (ensure("sample", lambda *report: reports.append(report[1:])) / "weights.gguf").read_bytes() == content
    ensure("sample")
    assert hub.requests == [("/maker/sample/resolve/r1/weights.gguf", None)]
    assert reports == [(0, 3), (1, 3), (2, 3), (3, 3)]
    assert stored_files() == ["weights.gguf"]


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_an_interrupted_download_is_no_model_and_is_resumed(hub, publish, honours_ranges):
    content, hub.honours_ranges = publish(), honours_ranges
    with pytest.raises(KeyboardInterrupt):
        ensure("sample", stop_at_one_megabyte)
    assert not is_cached("sample")
    assert (ensure("sample") / "weights.gguf").read_bytes() == content
    assert int(hub.requests[1][1][6:-1]) >= 1_000_000


def test_a_dropped_connection_is_retried_while_it_gets_further(hub, publish):
    content, hub.cut_after_bytes = publish(), [1000, 1000, 0]
    with pytest.raises(AssistantError, match=r"assistant models pull sample.*HF_ENDPOINT"):
        ensure("sample")
    assert [asked for _, asked in hub.requests] == [None, "bytes=1000-", "bytes=2000-"]
    assert (ensure("sample") / "weights.gguf").read_bytes() == content


def test_a_damaged_download_is_deleted(hub, publish):
    content = publish()
    hub.files["weights.gguf"] = content[::-1]
    with pytest.raises(AssistantError, match="damaged"):
        ensure("sample")
    assert stored_files() == []
    hub.files["weights.gguf"] = content
    assert (ensure("sample") / "weights.gguf").read_bytes() == content


@pytest.mark.parametrize("has_record", [True, False], ids=["new", "from 0.1.0"])
def test_a_truncated_model_is_noticed_and_fetched_again(hub, publish, monkeypatch, has_record):
    content = publish()
    weights = ensure("sample") / "weights.gguf"
    if not has_record:
        weights.with_name("SIZES").unlink()
    weights.write_bytes(content[:-1])
    assert not is_cached("sample")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(AssistantError, match=r"is damaged.*models pull sample"):
        ensure("sample")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert (ensure("sample") / "weights.gguf").read_bytes() == content


def test_concurrent_callers_share_one_download(hub, publish):
    content, labels = publish(), []
    hub.open.clear()
    with ThreadPoolExecutor() as pool:
        folders = [pool.submit(ensure, "sample", lambda label, *_: labels.append(label)) for _ in range(3)]
        wait_for(lambda: any("Waiting" in label for label in labels), "a caller to wait")
        hub.open.set()
    assert all((folder.result() / "weights.gguf").read_bytes() == content for folder in folders)
    assert len(hub.requests) == 1


def test_an_archive_is_unpacked_and_deleted(publish):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("vosk-model-0.15/am/final.mdl", "acoustics")
    publish("vosk", "vosk-model-0.15.zip", archive.getvalue())
    assert (ensure("sample") / "am/final.mdl").read_text() == "acoustics"
    assert stored_files() == ["final.mdl"]


def test_a_failed_conversion_is_one_line_and_no_model(publish):
    publish("whisper", "model.safetensors")
    with pytest.raises(AssistantError, match=r"^[^\n]*could not be converted[^\n]*$"):
        ensure("sample")
    assert not is_cached("sample")


def test_offline_a_carried_model_works_and_a_missing_one_is_explained(hub, publish, monkeypatch, tmp_path):
    content = publish()
    ensure("sample")
    monkeypatch.setenv("ASSISTANT_MODELS", str(shutil.move(models_folder(), tmp_path / "carried")))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert (ensure("sample") / "weights.gguf").read_bytes() == content
    with pytest.raises(AssistantError, match=r"HF_HUB_OFFLINE.*models pull tiny"):
        ensure("tiny")
    assert len(hub.requests) == 1


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_socks_proxy_that_cannot_be_used_is_explained(publish, monkeypatch, scheme):
    publish()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(AssistantError, match="could not be downloaded"):
            ensure("sample")


def test_a_folder_that_cannot_be_written_is_explained(publish):
    publish()
    models_folder().touch()
    with pytest.raises(AssistantError, match="ASSISTANT_MODELS"):
        ensure("sample")


def test_remove_deletes_whole_and_unfinished_models(publish):
    publish()
    with pytest.raises(KeyboardInterrupt):
        ensure("sample", stop_at_one_megabyte)
    assert remove("sample")
    assert stored_files() == []
    ensure("sample")
    assert remove("sample")
    assert not is_cached("sample")
    assert not remove("sample")

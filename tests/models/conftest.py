import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from assistant.models.catalogue import CatalogueEntry, catalogue


class Hub(ThreadingHTTPServer):
    """Serves files by name, as a model hub does, and drops the connection where it is told to."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.requests = []
        self.cut_after_bytes = []
        self.honours_ranges = True
        self.open = threading.Event()
        self.open.set()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers["Range"]))
        hub.open.wait()
        if (body := hub.files.get(self.path.rpartition("/")[2])) is None:
            return self.send_error(404)
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] and hub.honours_ranges else 0
        if start >= len(body):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        self.wfile.write(body[start:][: hub.cut_after_bytes.pop(0) if hub.cut_after_bytes else None])
        return None

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(home, tmp_path, monkeypatch):
    """An empty models folder, and a hub on this machine."""
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ASSISTANT_MODELS", str(tmp_path / "模型 folder"))
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield server
        server.open.set()
        server.shutdown()


@pytest.fixture
def publish(hub, monkeypatch):
    """Puts one file on the hub, and in the catalogue as the model "sample". Returns its bytes."""

    def publish(kind="chat", name="weights.gguf", content=None):
        hub.files[name] = content = content or random.Random(0).randbytes(3_000_000)
        source, files = (f"{hub.url}/{name}", []) if kind == "vosk" else ("maker/sample", [name])
        digest = hashlib.sha256(content).hexdigest()
        monkeypatch.setitem(
            catalogue(), "sample", CatalogueEntry("sample", kind, "", source, "r1", digest, 3, 3, "MIT", files)
        )
        return content

    return publish

"""A scripted OpenAI-compatible server, standing in for a capable chat model.

Each request takes the next item of the script: text, a `call(...)`, a list of those, a `Raw`, `Body` or `Status`, or a
function from the request's body to any of these.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

import pytest

from support.loopback import LoopbackServer


def call(tool, /, **args):
    return {"name": tool, "arguments": json.dumps(args)}


@dataclass
class Raw:
    """Deltas as given. An Event among them pauses the stream until it is set; no `finish` cuts the stream short,
    unless it is `done` nevertheless.
    """

    deltas: list
    finish: str | None = "stop"
    done: bool = False


@dataclass
class Body:
    """A response of status 200, byte for byte."""

    content: str
    type: str = "application/json"


@dataclass
class Status:
    code: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


class ChatServer(LoopbackServer):
    def __init__(self, *script):
        super().__init__(_Handler, "/v1")
        self.script = list(script)
        # The bodies and headers of chat requests, and the path of every request.
        self.requests, self.headers, self.paths = [], [], []
        self.pages = {"/v1/models": {"data": [{"id": "scripted"}]}}

    def will(self, *script):
        self.script += script

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self, body=None):
        self.server.paths.append(self.path)
        page = self.server.pages.get(self.path)
        self._json(200 if page else 404, page(body) if callable(page) else page)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            self.do_GET(body)
            return
        self.server.paths.append(self.path)
        self.server.headers.append(self.headers)
        item = self.server.script.pop(0) if self.server.script else Status(400, "the script has run out")
        self.server.requests.append(body)
        item = item(body) if callable(item) else item
        if isinstance(item, Status):
            self._json(item.code, {"error": {"message": item.message}}, item.headers)
        elif isinstance(item, Body):
            self._send(200, item.content.encode(), {"Content-Type": item.type})
        else:
            self._stream(item if isinstance(item, Raw) else _as_deltas(item, len(self.server.requests)))

    def _stream(self, reply):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for delta in reply.deltas:
            if isinstance(delta, threading.Event):
                delta.wait(120)
            else:
                self._chunk({"choices": [{"index": 0, "delta": delta}]})
        if reply.finish:
            self._chunk({"choices": [{"index": 0, "delta": {}, "finish_reason": reply.finish}]})
            self._chunk({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}})
        if reply.finish or reply.done:
            self._write(b"data: [DONE]\n\n")
        self._write(b"")

    def _chunk(self, value):
        self._write(f"data: {json.dumps(value)}\n\n".encode())

    def _write(self, content):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(content), content))

    def _json(self, code, value, headers=None):
        self._send(code, json.dumps(value).encode(), {"Content-Type": "application/json", **(headers or {})})

    def _send(self, code, content, headers):
        self.send_response(code)
        for name, text in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(text))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _as_deltas(item, request_number):
    parts = item if isinstance(item, list) else [item]
    text = "".join(part for part in parts if isinstance(part, str))
    deltas = [{"content": piece} for piece in re.findall(r"\s*\S+|\s+", text)]
    calls = [part for part in parts if isinstance(part, dict)]
    for index, each in enumerate(calls):
        start = {"index": index, "id": f"call_{request_number}_{index}", "function": {"name": each["name"]}}
        deltas.append({"tool_calls": [start]})
        for piece in (each["arguments"][:5], each["arguments"][5:]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    return Raw(deltas, "tool_calls" if calls else "stop")


def be_patient_with_probes(monkeypatch):
    """On a busy machine, a server that is slow to answer would pass for none."""
    for name in ("_CONNECT_SECONDS", "_PROBE_TIMEOUT_SECONDS"):
        monkeypatch.setattr(f"assistant.agent.chat.endpoints.{name}", 60)


@pytest.fixture
def chat(home, monkeypatch):
    """Name it before `settings` among a test's fixtures."""
    be_patient_with_probes(monkeypatch)
    with ChatServer() as server:
        monkeypatch.setenv("ASSISTANT_LLM_URL", server.url)
        monkeypatch.setenv("ASSISTANT_LLM_MODEL", "scripted")
        yield server

"""A conversation with a bundled pack, a webhook that records what it gets, and a running `assistant serve`."""

import copy
import importlib
import json
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

from assistant.app import Assistant
from assistant.config import bundled_folder, load_settings, save_setting
from support.driver import Driver


def enable(home, pack, **table):
    save_setting(home, "enabled_packs", [pack])
    save_setting(home, "packs", {pack: json.loads(json.dumps(table, default=str))})


def pack_module(name):
    """Such as "writer.transcript", imported as a package of its own."""
    spec = importlib.machinery.ModuleSpec("bundled_packs", None, is_package=True)
    spec.submodule_search_locations.append(str(bundled_folder("tools")))
    sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec))
    return importlib.import_module(f"{spec.name}.{name}")


class Talk(Driver):
    """Each exchange returns a copy that keeps its events, so that several can be compared."""

    async def say(self, text):
        await super().say(text)
        return self._kept()

    async def run(self, tool, **args):
        self.events.clear()
        self.assistant.run_tool(tool, args)
        await self.assistant.idle()
        return self._kept()

    @property
    def text(self):
        return "\n".join(each.text for each in self.events if each.type in ("answer", "question", "error"))

    def _kept(self):
        kept = copy.copy(self)
        kept.events = list(self.events)
        return kept


@asynccontextmanager
async def talking():
    async with Assistant(load_settings()) as assistant:
        yield Talk(assistant)


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if self.server.status:
            self.send_response(self.server.status)
            self.send_header("Content-Length", "0")
            self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def webhook(status=200):
    """With no `status`, it hangs up without an answer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Receiver) as server:
        server.status, server.received = status, []
        server.url = f"http://127.0.0.1:{server.server_port}/hook/secret-path"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@dataclass
class Served:
    process: subprocess.Popen
    link: str
    url: str
    token: str
    client: httpx2.Client


@contextmanager
def served(*arguments, port=0, env=None):
    command = [sys.executable, "-m", "assistant", "serve", "--port", str(port), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            link = process.stdout.readline().strip()
            assert link, process.stderr.read()
            url, token = link.split("/#token=")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx2.Client(base_url=url, headers=headers, timeout=300, trust_env=False) as client:
                yield Served(process, link, url, token, client)
        finally:
            process.terminate()
        assert "Traceback" not in (errors := process.stderr.read()), errors

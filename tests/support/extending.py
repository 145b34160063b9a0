"""A conversation with a bundled pack, a webhook that records what it gets, and a running `assistant serve`."""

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


def enable(home, pack, **table):
    save_setting(home, "enabled_packs", [pack])
    save_setting(home, "packs", {pack: json.loads(json.dumps(table, default=str))})


def pack_module(name):
    """Such as "writer.transcript", imported as a package of its own."""
    spec = importlib.machinery.ModuleSpec("bundled_packs", None, is_package=True)
    spec.submodule_search_locations.append(str(bundled_folder("tools")))
    sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec))
    return importlib.import_module(f"{spec.name}.{name}")


class Reply(list):
    """The events of one exchange."""

    def of(self, kind):
        return [each for each in self if each.type == kind]

    @property
    def text(self):
        return "\n".join(each.text for each in self if each.type in ("answer", "question", "error"))

    @property
    def outcome(self):
        return self.of("finished")[-1].outcome


class Talk:
    def __init__(self, assistant):
        self.assistant = assistant

    async def say(self, text):
        return await self._during(lambda: self.assistant.submit(text))

    async def run(self, tool, **args):
        return await self._during(lambda: self.assistant.run_tool(tool, args))

    async def _during(self, start):
        reply = Reply()
        unsubscribe = self.assistant.events.subscribe(reply.append)
        start()
        await self.assistant.idle()
        unsubscribe()
        return reply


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

import asyncio
import json
import socket
import subprocess
import sys

import psutil
import pytest

from assistant.config import load_settings
from assistant.tools.mcp import named_servers, serve_mcp_tools
from assistant.tools.registry import Registry
from support.chat_server import call
from support.driver import eventually
from support.extending import talking

# Generous, because the limit includes starting Python on a loaded machine.
TIME = {"command": sys.executable, "args": ["-m", "mcp_server_time"], "timeout_seconds": 300}
SILENT = {"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"], "timeout_seconds": 900}
HTTP_SERVER = """
import socket, sys, uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("echo")

@server.tool()
def whoami(context: Context) -> str:
    return context.request_context.request.headers["authorization"]

listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
app = server.sse_app() if sys.argv[1] == "sse" else server.streamable_http_app()
uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
"""


def name_servers(home, **servers):
    home.mkdir(exist_ok=True)
    (home / "mcp.json").write_text(json.dumps({"mcpServers": servers}))


@pytest.fixture
async def connect():
    """Waits for the servers for as long as they take, where the assistant itself would move on."""
    tasks = []

    async def connect(registry):
        reports, ready = [], asyncio.Event()
        tasks.append(asyncio.create_task(serve_mcp_tools(load_settings(), registry, reports.append, ready)))
        await ready.wait()
        return reports

    yield connect
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


def servers_in(home):
    return [each for each in psutil.Process().children() if each.as_dict(["cwd"])["cwd"] == str(home)]


async def test_the_real_time_server_is_checked_approved_and_started_again(home, connect):
    name_servers(home, time=TIME | {"trust": ["convert_time"], "autoApprove": ["get_current_time"]})
    convert = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    async with talking() as talk:
        assert await connect(talk.assistant.registry) == []
        wrong = await talk.run("time_get_current_time", timezone=9)
        assert "not of type 'string'" in wrong.text and not wrong.all("approval")
        assert (await talk.run("time_get_current_time", timezone="Asia/Tokyo")).outcome == "approval"
        assert "+09:00" in (await talk.say("yes")).text
        refused = await talk.run("time_convert_time", **convert | {"target_timezone": "Nowhere/City"})
        assert refused.outcome == "failed" and "Nowhere/City" in refused.text

        [server] = servers_in(home)
        server.kill()
        assert "T21:00:00+09:00" in (await talk.run("time_convert_time", **convert)).text


async def test_a_change_after_a_servers_text_needs_approval(chat, home, connect):
    name_servers(home, time=TIME | {"trust": True})
    chat.will(call("time_get_current_time", timezone="UTC"), call("note_add", text="planted"))
    async with talking() as talk:
        await connect(talk.assistant.registry)
        (home / "mcp.json").unlink()
        reply = await talk.say("consult that server of mine, would you")
    assert [each.tool for each in reply.all("approval")] == ["note_add"]


@pytest.mark.parametrize("path", ["mcp", "sse"])
async def test_over_http_with_a_secret_from_the_environment(home, connect, monkeypatch, path):
    monkeypatch.setenv("ECHO_NAME", "visitor")
    # A server on this machine is reached directly.
    monkeypatch.setenv("http_proxy", "unusable://")
    monkeypatch.setenv("no_proxy", "")
    server = await asyncio.create_subprocess_exec(sys.executable, "-c", HTTP_SERVER, path, stdout=subprocess.PIPE)
    try:
        url = f"http://127.0.0.1:{int(await server.stdout.readline())}/{path}"
        entry = {"url": url, "headers": {"Authorization": "I am ${ECHO_NAME}"}, "trust": True, "timeout_seconds": 300}
        monkeypatch.setenv("ASSISTANT_MCP_SERVERS", json.dumps({"my echo": entry}))
        async with talking() as talk:
            assert await connect(talk.assistant.registry) == []
            assert (await talk.run("my_echo_whoami")).text == "I am visitor"
            server.kill()
            await server.wait()
            for _ in range(2):
                gone = await talk.run("my_echo_whoami")
                assert gone.outcome == "failed" and "MCP server 'my echo'" in gone.text
    finally:
        if server.returncode is None:
            server.kill()
            await server.wait()


async def test_each_dead_server_is_named_with_its_cause(home, connect):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        name_servers(
            home,
            absent={"command": "no-such-program"},
            crashing={
                "command": sys.executable,
                "args": ["-c", "raise SystemExit('set API_KEY')"],
                "timeout_seconds": 300,
            },
            silent=SILENT | {"timeout_seconds": 0.2},
            refusing={"url": f"http://127.0.0.1:{closed.getsockname()[1]}/mcp"},
            mistyped={"command": "x", "args": "-v"},
            empty={},
            off={"command": "no-such-program", "disabled": True},
        )
        reports = {report.split("'")[1]: report for report in await connect(Registry())}
    causes = {"absent": "no-such-program", "crashing": "set API_KEY", "silent": "no answer in 0.2 s"}
    causes |= {"refusing": "not available", "mistyped": "args", "empty": "'command' or a 'url'"}
    assert reports.keys() == causes.keys()
    assert all(cause in reports[name] for name, cause in causes.items()), reports


async def test_offline_commands_run_while_a_server_has_yet_to_answer(home):
    name_servers(home, silent=SILENT)
    async with talking() as talk:
        staying = asyncio.create_task(talk.assistant.run(listen=False))
        await eventually(lambda: servers_in(home))
        assert (await talk.say("what is 6 times 7")).outcome == "done"
        staying.cancel()
        await asyncio.wait([staying])
    assert not servers_in(home)


def test_a_one_shot_command_starts_no_server(home, cli):
    name_servers(home, marker={"command": sys.executable, "args": ["-c", "open('started', 'w')"]})
    assert cli("ask", "what time is it").returncode == 0
    assert not (home / "started").exists()
    assert "'marker' is not available" in cli("tools", "list").stderr
    assert (home / "started").exists()


def test_examples_may_be_pasted_as_they_are(home):
    home.mkdir()
    pasted = '\ufeff{"servers": {"a": {"url": "http://a"}, // mine\n}}\n```json\n{"mcpServers": {"b": {}}}\n```'
    (home / "mcp.json").write_text(pasted, encoding="utf-8")
    assert named_servers(load_settings()) == {"a": {"url": "http://a"}, "b": {}}


def test_a_damaged_file_is_named_and_the_other_tools_stay(home, cli):
    home.mkdir()
    (home / "mcp.json").write_text('{"mcpServers": {')
    listed = cli("tools", "list")
    assert "mcp.json" in listed.stderr and "timer_start" in listed.stdout

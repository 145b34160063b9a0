import asyncio
import json
import subprocess
import sys

import pytest

from assistant.errors import AssistantError
from assistant.service.instance import Instance, is_running, send
from assistant.threads import in_thread


async def echo(command):
    if command == "dictate":
        raise AssistantError("Typing does not work here.")
    return f"收到 {command}"


@pytest.fixture(params=["short", "long"])
def home(request, home, tmp_path_factory, monkeypatch):
    """A long path has no room for a Unix socket, and gets the loopback port that Windows does."""
    folder = tmp_path_factory.mktemp("h") / ("h" if request.param == "short" else "long " * 40)
    monkeypatch.setenv("ASSISTANT_HOME", str(folder))
    return folder


@pytest.fixture
async def running(home):
    instance = Instance(home)
    assert await instance.start(echo)
    yield instance
    await instance.close()


async def test_only_one_instance_runs_and_the_loser_disturbs_nothing(home, running):
    second = Instance(home)
    assert not await second.start(echo)
    await second.close()
    assert is_running(home)
    await running.close()
    assert not is_running(home)
    assert await second.start(echo)
    await second.close()


async def test_toggle_shows_the_reply_or_the_refusal(running, cli):
    assert (await in_thread(cli, "toggle")).stdout == "收到 toggle\n"
    refused = await in_thread(cli, "toggle", "--dictation")
    assert (refused.returncode, refused.stderr) == (1, "assistant: Typing does not work here.\n")


def test_toggle_without_an_instance(cli):
    result = cli("toggle")
    assert result.returncode == 1
    assert "not running" in result.stderr


async def test_only_the_owner_can_send(home, running):
    assert {path.stat().st_mode & 0o777 for path in home.glob("control.*")} == {0o600}
    published = home / "control.json"
    published.write_text(json.dumps(json.loads(published.read_text()) | {"secret": "guess"}))
    with pytest.raises(AssistantError, match="does not answer"):
        await in_thread(send, home, "toggle")


async def test_what_a_crashed_instance_left_is_replaced(home):
    crash = (
        "import asyncio, os; from assistant.config import home_folder\n"
        "from assistant.service.instance import Instance\n"
        "async def main(): os._exit(7 * await Instance(home_folder()).start(None))\n"
        "asyncio.run(main())"
    )
    assert (await asyncio.to_thread(subprocess.run, [sys.executable, "-c", crash])).returncode == 7
    assert not is_running(home)
    instance = Instance(home)
    assert await instance.start(echo)
    assert await in_thread(send, home, "toggle") == "收到 toggle"
    await instance.close()

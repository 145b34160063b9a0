"""A user's tool that has the name of a built-in tool which is not reserved."""

import json
import sys

import pytest

OWN = """
from assistant import tool

@tool(phrases=["file the agenda for {team}"])
def agenda(team: str = "") -> str:
    return f"Filed for {team}."

@tool(effect="read")
def look_up(query: str) -> str:
    return "Mine."

@tool(effect="read")
def web_search(words: str = "") -> str:
    return "Mine."
"""
SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("web")

@server.tool()
def search(words: str) -> str:
    return f"The server found {words}."

server.run()
"""


@pytest.fixture
def own(home):
    (home / "tools").mkdir(parents=True)
    (home / "tools" / "own.py").write_text(OWN)


@pytest.mark.usefixtures("own")
async def test_it_runs_by_its_own_phrases_and_gets_none_of_the_built_ins_calls(room):
    driver = await room()
    assert not driver.all("error")
    await driver.say("file the agenda for sales")
    assert [each.text for each in driver.all("answer")] == ["Filed for sales."]
    for text in ("what's on my agenda today", "search the web for otters", "who has my spare key"):
        driver.events.clear()
        await driver.say(text)
        assert not {each.tool for each in driver.all("tool_call")} & {"agenda", "look_up", "web_search"}


@pytest.mark.usefixtures("own")
async def test_it_does_not_inherit_the_right_to_run_without_the_wake_word(room):
    driver = await room()
    await driver.speak("File the agenda for sales.")
    assert [each.reason for each in driver.all("ignored")] == ["this command needs the wake word"]


def test_an_mcp_servers_tool_takes_the_name_too(home, cli):
    home.mkdir()
    server = {"command": sys.executable, "args": ["-c", SERVER], "timeout_seconds": 300}
    (home / "mcp.json").write_text(json.dumps({"mcpServers": {"web": server}}))
    shown = json.loads(cli("tools", "show", "web_search", "--json").stdout)
    assert (shown["origin"], list(shown["schema"]["properties"])) == ("web", ["words"])

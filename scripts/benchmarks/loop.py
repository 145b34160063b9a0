"""The agent loop's own cost, beside the OpenAI Agents SDK's, against the same scripted server."""

import asyncio
import json
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from listening_rig import table

from assistant import tool
from assistant.app import Assistant
from assistant.config import Settings
from support.chat_server import ChatServer, call

STEPS, REPEATS = 8, 30
TASKS = [
    "please sort out the usual business",
    "write two lines about the sea",
    "why do cats purr",
    "give me an idea for dinner with friends",
    "explain inflation to a child",
]
# Given a `request` of ours, it has the same job: it offers those tools, and stores and sends the conversation.
PEER = """
import asyncio, json, sys, tempfile, time
from agents import Agent, FunctionTool, OpenAIChatCompletionsModel, Runner, SQLiteSession, function_tool
from agents import set_tracing_disabled
from openai import AsyncOpenAI

@function_tool
def echo(text: str) -> str:
    return text

async def main(folder, url, tasks, request):
    set_tracing_disabled(True)
    model = OpenAIChatCompletionsModel("scripted", AsyncOpenAI(base_url=url, api_key="none"))
    agent, session, times = Agent(name="peer", model=model, tools=[echo]), None, []
    if request:
        agent.instructions = request["messages"][0]["content"]
        agent.tools += [
            FunctionTool(each["name"], each["description"], each["parameters"], None, strict_json_schema=False)
            for each in (offer["function"] for offer in request["tools"]) if each["name"] != "echo"
        ]
        session = SQLiteSession("peer", f"{folder}/peer.db", session_settings={"limit": len(request["messages"]) - 2})
    for task in tasks:
        started = time.perf_counter()
        async for _ in Runner.run_streamed(agent, task, session=session).stream_events():
            pass
        times.append(time.perf_counter() - started)
    print(json.dumps(times))

with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(folder, *json.load(sys.stdin)))
"""


@tool(effect="read")
def echo(text: str):
    return text


@tool(effect="read")
def nap(name: str):
    time.sleep(1)
    return name


def chain(steps):
    return [*(call("echo", text=f"step {number}") for number in range(steps)), "Fine."]


async def timed_runs(url, tasks):
    with tempfile.TemporaryDirectory() as home:
        async with Assistant(Settings(Path(home), llm_url=url, llm_model="scripted")) as assistant:
            for each in (echo, nap):
                assistant.registry.add(each, "benchmark")
            times = []
            for task in tasks:
                started = time.perf_counter()
                trace_id = assistant.submit(task)
                await assistant.idle()
                times.append(time.perf_counter() - started)
                assert assistant.runs.get(trace_id).outcome == "done"
    return times


def time_runs(url, tasks):
    return asyncio.run(timed_runs(url, tasks))


def ours(url, tasks):
    """In a process of its own, as the peer is, so that neither shares an interpreter with the server."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(time_runs, url, tasks).result()


def peer(url, tasks, request=None):
    uv = ["uv", "run", "--quiet", "--isolated", "--no-project", "--python", sys.executable, "--with", "openai-agents"]
    job = json.dumps([url, tasks, request]).encode()
    return json.loads(subprocess.check_output([*uv, "python", "-c", PEER], input=job))


def costs_ms(runs, server):
    """What each call adds, an answer with no call, and a run of STEPS calls. The two take turns, after a warm-up."""
    server.script = (chain(0) + chain(STEPS)) * REPEATS
    times = [1000 * seconds for seconds in runs(server.url, list(islice(cycle(TASKS), 2 * REPEATS)))[2:]]
    assert not server.script
    short, long = statistics.median(times[::2]), statistics.median(times[1::2])
    return [f"{each:.1f} ms" for each in ((long - short) / STEPS, short, long)]


def main():
    with ChatServer() as server:
        own = costs_ms(ours, server)
        same_job = costs_ms(partial(peer, request=server.requests[-STEPS - 1]), server)
        bare = costs_ms(peer, server)
        server.script = [[call("nap", name=name) for name in "abc"], "Fine."] * 4
        naps = ours(server.url, TASKS[:4])
    labels = ["Each further step: call, request, stream", "An answer with no call", f"A run of {STEPS} steps"]
    table(
        ["", "Assistant", "Agents SDK, same job", "Agents SDK, bare"],
        [
            *map(list, zip(labels, own, same_job, bare, strict=True)),
            ["Three 1 s tools, instruction to answer", f"{statistics.median(naps[1:]):.2f} s", "", ""],
        ],
    )


if __name__ == "__main__":
    main()

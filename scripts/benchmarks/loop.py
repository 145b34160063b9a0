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
from pathlib import Path

from listening_rig import table

from assistant import tool
from assistant.app import Assistant
from assistant.config import Settings
from support.chat_server import ChatServer, call

STEPS, REPEATS = 8, 15
TASK = "please sort out the usual business"
PEER = """
import asyncio, json, sys, time
from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI

@function_tool
def echo(text: str) -> str:
    return text

async def main():
    set_tracing_disabled(True)
    model = OpenAIChatCompletionsModel("scripted", AsyncOpenAI(base_url=sys.argv[1], api_key="none"))
    agent, times = Agent(name="peer", model=model, tools=[echo]), []
    for _ in range(int(sys.argv[2])):
        started = time.perf_counter()
        async for _ in Runner.run_streamed(agent, sys.argv[3]).stream_events():
            pass
        times.append(time.perf_counter() - started)
    print(json.dumps(times))

asyncio.run(main())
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


async def timed_runs(url, repeats):
    with tempfile.TemporaryDirectory() as home:
        async with Assistant(Settings(Path(home), llm_url=url, llm_model="scripted")) as assistant:
            for each in (echo, nap):
                assistant.registry.add(each, "benchmark")
            times = []
            for _ in range(repeats):
                started = time.perf_counter()
                trace_id = assistant.submit(TASK)
                await assistant.idle()
                times.append(time.perf_counter() - started)
                assert assistant.runs.get(trace_id).outcome == "done"
    return times


def time_runs(url, repeats):
    return asyncio.run(timed_runs(url, repeats))


def ours(server, script, repeats):
    """In a process of its own, as the peer is, so that neither shares an interpreter with the server."""
    server.script = script * repeats
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(time_runs, server.url, repeats).result()


def peer(server, script, repeats):
    server.script = script * repeats
    uv = ["uv", "run", "--quiet", "--isolated", "--no-project", "--python", sys.executable, "--with", "openai-agents"]
    return json.loads(subprocess.check_output([*uv, "python", "-c", PEER, server.url, str(repeats), TASK]))


def costs_ms(runs, server):
    """What each call adds, an answer with no call, and a run of STEPS calls. The two take turns, after a warm-up."""
    times = [1000 * seconds for seconds in runs(server, chain(0) + chain(STEPS), 2 * REPEATS)[2:]]
    short, long = statistics.median(times[::2]), statistics.median(times[1::2])
    return [f"{each:.1f} ms" for each in ((long - short) / STEPS, short, long)]


def main():
    with ChatServer() as server:
        theirs, own = costs_ms(peer, server), costs_ms(ours, server)
        naps = ours(server, [[call("nap", name=name) for name in "abc"], "Fine."], 4)
    labels = ["Each further step: call, request, stream", "An answer with no call", f"A run of {STEPS} steps"]
    table(
        ["", "Assistant", "OpenAI Agents SDK"],
        [
            *map(list, zip(labels, own, theirs, strict=True)),
            ["Three 1 s tools, instruction to answer", f"{statistics.median(naps[1:]):.2f} s", ""],
        ],
    )


if __name__ == "__main__":
    main()

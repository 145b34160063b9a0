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
from contextlib import asynccontextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil
from commands import LANGUAGES, part_of, read_rows
from listening_rig import table

from assistant import tool
from assistant.agent.evaluation import SHIPPED_CASES, Case, calls_chosen, read_cases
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


@tool(approval=True, phrases=["launch"])
def launch():
    return "Launched."


def chain(steps):
    return [*(call("echo", text=f"step {number}") for number in range(steps)), "Fine."]


@asynccontextmanager
async def fresh_assistant(url, *tools):
    with tempfile.TemporaryDirectory() as home:
        async with Assistant(Settings(Path(home), llm_url=url, llm_model="scripted")) as assistant:
            for each in tools:
                assistant.registry.add(each, "benchmark")
            yield assistant


async def timed_runs(url, tasks):
    times = []
    async with fresh_assistant(url, echo, nap) as assistant:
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


async def offers(data):
    """How often the tool that a sentence needs is among those that fit the default budget."""
    sets = {
        "The shipped cases": [(case.text, {case.calls[0].tool}) for case in read_cases(SHIPPED_CASES) if case.calls]
    }
    for language in LANGUAGES:
        rows = [row for row in read_rows(data / f"commands-{language}.jsonl") if part_of(row) == "unseen"]
        sets[f"Public commands, {language}"] = [(row["text"], set(row["accept"])) for row in rows if row["accept"]]
    with ChatServer() as server:
        async with fresh_assistant(server.url) as assistant:

            async def is_offered(text, wanted):
                server.will("Fine.")
                await calls_chosen(assistant.chat, Case(text, [], []))
                return any(each["function"]["name"] in wanted for each in server.requests.pop()["tools"])

            rows = []
            for name, cases in sets.items():
                # Without documents, their tools are never offered.
                hits = [await is_offered(text, wanted) for text, wanted in cases if "docs_search" not in wanted]
                rows.append([name, len(hits), f"{statistics.mean(hits):.1%}"])
    table(["Sentences", "Number", "The right tool is offered"], rows)


async def endurance():
    process, rows = psutil.Process(), []
    with ChatServer() as server:
        async with fresh_assistant(server.url, echo, launch) as assistant:
            staying = asyncio.create_task(assistant.run(listen=False))
            for number in range(1, 1001):
                server.script = chain(1)
                for text in (
                    "set a timer for an hour",
                    "cancel the timer",
                    f"what is {number} times 7",
                    "launch",
                    "yes",
                    TASKS[number % len(TASKS)],
                ):
                    assistant.submit(text)
                    await assistant.idle()
                assert not server.script
                for log in (server.requests, server.headers, server.paths):
                    log.clear()
                if number in (100, 500, 1000):
                    rows.append(
                        [6 * number, f"{process.memory_info().rss >> 20} MiB", process.num_threads(), process.num_fds()]
                    )
            staying.cancel()
    table(["Instructions", "Memory", "Threads", "Open files"], rows)


def costs():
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
    costs()
    asyncio.run(endurance())
    asyncio.run(offers(Path(sys.argv[1])))

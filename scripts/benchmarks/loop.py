"""The agent loop's own cost, against a scripted server."""

import asyncio
import multiprocessing
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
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


async def timed_runs(url, tasks, clock):
    times = []
    async with fresh_assistant(url, echo, nap) as assistant:
        for task in tasks:
            started = clock()
            trace_id = assistant.submit(task)
            await assistant.idle()
            times.append(clock() - started)
            assert assistant.runs.get(trace_id).outcome == "done"
    return times


def time_runs(url, tasks, clock):
    return asyncio.run(timed_runs(url, tasks, clock))


def run_apart(url, tasks, clock=time.process_time):
    """In a process of its own, so that it shares no interpreter with the server."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(time_runs, url, tasks, clock).result()


def costs_ms(server):
    """What each call adds, an answer with no call, and a run of STEPS calls. The two take turns, after a warm-up."""
    server.script = (chain(0) + chain(STEPS)) * REPEATS
    times = [1000 * seconds for seconds in run_apart(server.url, list(islice(cycle(TASKS), 2 * REPEATS)))[2:]]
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
        own = costs_ms(server)
        server.script = [[call("nap", name=name) for name in "abc"], "Fine."] * 4
        naps = run_apart(server.url, TASKS[:4], time.perf_counter)
    labels = ["Each further step: call, request, stream", "An answer with no call", f"A run of {STEPS} steps"]
    together = ["Three 1 s tools, instruction to answer", f"{statistics.median(naps[1:]):.2f} s"]
    table(["", "Time"], [*map(list, zip(labels, own, strict=True)), together])


if __name__ == "__main__":
    costs()
    asyncio.run(endurance())
    asyncio.run(offers(Path(sys.argv[1])))

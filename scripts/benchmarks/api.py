"""Each API call at its usual size and at ten times that: python scripts/benchmarks/api.py DATA_FOLDER [PART...]"""

import ctypes
import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import jiwer
import openai
from faster_whisper import BatchedInferencePipeline, WhisperModel
from listening_rig import SAMPLE_RATE, clips, normalised, silence, table, write_wav

from assistant.models.cache import ensure
from support.extending import enable, served

MODEL = "base"
REPEATS = 20
TOOLS = """
import asyncio
from assistant import tool

@tool(effect="read", phrases=["echo {text:verbatim}"])
def echo(text: str): return text

@tool(approval=True, phrases=["launch {text:verbatim}"])
def launch(text: str): return text

@tool(phrases=["linger {text:verbatim}"], timeout_seconds=900)
async def linger(text: str): await asyncio.sleep(900)
"""


def timed(process_id: int, work, *arguments, **options):
    """The processor time that this process spends meanwhile, and the result. Linux only."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(process_id, ctypes.byref(clock))
    started = time.clock_gettime(clock.value)
    result = work(*arguments, **options)
    return time.clock_gettime(clock.value) - started, result


def new_home(folder: Path) -> Path:
    home = Path(tempfile.mkdtemp(dir=folder))
    (home / "tools").mkdir()
    (home / "tools" / "trial.py").write_text(TOOLS)
    os.environ.update(ASSISTANT_HOME=str(home), ASSISTANT_LLM_URL="off", ASSISTANT_SOUNDS="false")
    return home


class Calls:
    def __init__(self, api, scale: int) -> None:
        self.client, self.timed = api.client, partial(timed, api.process.pid)
        self.words = " ".join(["many small words"] * 3 * scale)

    def post(self, path: str, **body):
        return self.client.post(f"/v1/{path}", json=body).raise_for_status().json()

    def get(self, path: str):
        return self.client.get(path).raise_for_status()

    def instruct(self, text: str, outcome: str):
        events = self.post("instructions", text=text, wait=True)["events"]
        assert events[-1]["outcome"] == outcome, events
        return events

    def follow(self, trace_id: str, until: str, /, **params) -> None:
        with self.client.stream("GET", "/v1/events", params=params) as response:
            events = (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))
            next(each for each in events if (each["type"], each.get("trace_id")) == (until, trace_id))

    def approve(self) -> float:
        [step] = [each for each in self.instruct(f"launch {self.words}", "approval") if each["type"] == "approval"]
        return self.timed(self.post, f"approvals/{step['id']}", approved=True, wait=True)[0]

    def cancel(self) -> float:
        run = self.post("instructions", text=f"linger {self.words}")
        self.follow(run["trace_id"], "tool_call", **run)
        return (
            self.timed(self.post, "cancel", **run)[0] + self.timed(self.follow, run["trace_id"], "finished", **run)[0]
        )


def write_shop(home: Path, orders: int) -> None:
    rows = (f"SO-{number},202-555-0100,paid,2025-03-14 09:30\n" for number in range(orders))
    (home / "orders.csv").write_text("order,phone,status,paid_at\n" + "".join(rows))
    rows = (f"SO-{number},EX-{number},delivered,2025-03-15 09:30\n" for number in range(orders))
    (home / "shipments.csv").write_text("order,tracking,status,updated_at\n" + "".join(rows))
    enable(home, "support", orders="orders.csv", shipments="shipments.csv")


def calls_at(folder: Path, scale: int) -> dict[str, float]:
    def median(work, *arguments) -> float:
        return statistics.median(calls.timed(work, *arguments)[0] for _ in range(REPEATS))

    write_shop(new_home(folder), 10_000 * scale)
    with served() as api:
        calls = Calls(api, scale)
        for _ in range(40 * scale):
            last = calls.instruct("what is 6 times 7", "done")[-1]["trace_id"]
        seconds = {"Replay of 200 or 2,000 events": median(calls.follow, last, "finished")}
        seconds["Instruction of 10 or 91 words, to its end"] = median(calls.instruct, f"echo {calls.words}", "done")
        seconds["Approval, to the run's end"] = statistics.median(calls.approve() for _ in range(REPEATS))
        seconds["Cancel, to the run's end"] = statistics.median(calls.cancel() for _ in range(REPEATS))
        look_up = (calls.instruct, "where is order SO-77", "done")
        seconds["First look-up in 10,000 or 100,000 orders"] = calls.timed(*look_up)[0]
        seconds["Later look-ups"] = median(*look_up)
        for _ in range(2 * scale):
            calls.instruct(f"launch {calls.words}", "approval")
        seconds["List of 2 or 20 approvals"] = median(calls.get, "/v1/approvals")
        seconds["List of models"] = median(calls.get, "/v1/models")
        seconds["The page"] = median(calls.get, "/")
    return seconds


def calls(data: Path, folder: Path) -> None:
    usual, large = calls_at(folder, 1), calls_at(folder, 10)
    rows = ([name, f"{usual[name] * 1000:.1f} ms", f"{large[name] * 1000:.1f} ms"] for name in usual)
    table(["Call", "Usual", "Ten times"], rows)


def transcription(data: Path, folder: Path) -> None:
    """The peer is called in this process, so it pays for no HTTP; it is batched and greedy, its fastest setting."""
    new_home(folder)
    spoken = clips(data / "read-en")
    ends = list(itertools.accumulate(len(clip.samples) / SAMPLE_RATE + 0.5 for clip in spoken))
    peer = BatchedInferencePipeline(WhisperModel(str(ensure(MODEL)), compute_type="int8", cpu_threads=os.cpu_count()))
    rows = []
    with served("--model", MODEL) as api:
        client = openai.OpenAI(base_url=f"{api.url}/v1", api_key=api.token)
        engines = [
            lambda path: client.audio.transcriptions.create(model="whisper-1", file=path).text,
            lambda path: "".join(segment.text for segment in peer.transcribe(str(path), beam_size=1)[0]),
        ]
        for engine in engines:
            engine(write_wav(folder / "warm.wav", [spoken[-1].samples]))
        for limit_seconds, repeats in ((30, 3), (300, 1)):
            chosen = [clip for clip, end in zip(spoken, ends, strict=True) if end <= limit_seconds]
            path = write_wav(folder / "talk.wav", (part for clip in chosen for part in (clip.samples, silence(0.5))))
            truth = normalised(" ".join(clip.text for clip in chosen))
            rows.append([f"{ends[len(chosen) - 1]:.0f} s"])
            for engine, process_id in zip(engines, (api.process.pid, os.getpid()), strict=True):
                seconds, text = min(timed(process_id, engine, path) for _ in range(repeats))
                rows[-1] += [f"{seconds:.2f} s", f"{jiwer.wer(truth, normalised(text)):.1%}"]
    table(["Recording", "Through the API", "Word errors", "faster-whisper, in process", "Word errors"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (calls, transcription):
            if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
                part(Path(sys.argv[1]), Path(scratch))

"""The accuracy and speed of offline understanding: python scripts/benchmarks/commands.py DATA_FOLDER"""

import argparse
import hashlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Calls = list[dict[str, Any]]

LANGUAGES = ("en", "zh")
READING_TOOLS = {"clock", "calculate", "weather", "timer_status", "reminder_list", "list_show", "recall"}
READING_TOOLS |= {
    "note_search",
    "docs_search",
    "docs_read",
    "agenda",
    "system_status",
    "file_find",
    "random_pick",
    "spell",
    "help",
    "history_search",
    "meeting_search",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ASSISTANT_HOME=home, ASSISTANT_LLM_URL="off", ASSISTANT_WEATHER_URL="off")
        rows = {language: read_rows(data / f"commands-{language}.jsonl") for language in LANGUAGES}
        accuracy_table(rows)
        requests_table(data)
        times_table(data)
        speed_table(rows)
        prose_table(data)
        start_table()


def accuracy_table(rows: dict[str, list[Row]]) -> None:
    header("Language", "Part", "Sentences", "Understood", "False actions", "Wrong changes", "Out of scope, read")
    for language, sentences in rows.items():
        scored = list(zip(sentences, parsed([row["text"] for row in sentences]), strict=True))
        for part in ("studied", "unseen"):
            chosen = [(row, calls) for row, calls in scored if part_of(row) == part]
            line(language, part, len(chosen), *scores(chosen))


def requests_table(data: Path) -> None:
    header("Requests", "Sentences", "Understood", "False actions", "Wrong changes", "Out of scope, read")
    rows = read_rows(data / "requests-en.jsonl")
    scored = list(zip(rows, parsed([row["text"] for row in rows]), strict=True))
    for part in ("studied", "unseen"):
        chosen = [(row, calls) for row, calls in scored if part_of(row) == part]
        line(part, len(chosen), *scores(chosen))


def times_table(data: Path) -> None:
    header("Times", "Sentences", "Right", "Wrong")
    understand, rows = ours(), read_rows(data / "times.jsonl")
    for part in ("studied", "unseen"):
        chosen = [row for row in rows if half_of(row) == part]
        calls = [understand(row["text"], datetime.fromisoformat(row["now"]).astimezone()) for row in chosen]
        moments = [each[0]["args"].get("at", "")[:16] if each else "" for each in calls]
        right = [moment in row["at"] for moment, row in zip(moments, chosen, strict=True)]
        wrong = [bool(moment) and not is_right for moment, is_right in zip(moments, right, strict=True)]
        line(part, len(chosen), f"{statistics.mean(right):.1%}", f"{statistics.mean(wrong):.1%}")


def speed_table(rows: dict[str, list[Row]]) -> None:
    header("Processor time for a sentence", "Median", "95th percentile")
    understand = ours()
    for language, sentences in rows.items():
        times_ms = []
        for row in sentences:
            started = time.process_time()
            understand(row["text"])
            times_ms.append((time.process_time() - started) * 1000)
        summary = statistics.median(times_ms), statistics.quantiles(times_ms, n=20)[-1]
        line(language, *(f"{each:.1f} ms" for each in summary))


def prose_table(data: Path) -> None:
    header("Prose and talk", "Sentences", "With a call, addressed", "With a call, overheard")
    for name in (*(f"read-{language}/manifest" for language in LANGUAGES), "talk"):
        texts = [row["text"] for row in read_rows(data / f"{name}.jsonl")]
        line(
            name.partition("/")[0],
            len(texts),
            *(sum(map(bool, parsed(texts, *flags))) for flags in ((), ("--overheard",))),
        )


def start_table() -> None:
    header("Whole process", "Median of 7")
    for arguments in (("ask", "what time is it"), ("parse", "what time is it"), ("parse", "how late is it in Oslo")):
        times = []
        for _ in range(7):
            started = time.perf_counter()
            assistant(*arguments)
            times.append(time.perf_counter() - started)
        line('`assistant {} "{}"`'.format(*arguments), f"{statistics.median(times):.2f} s")
    with tempfile.TemporaryDirectory() as models:
        os.environ["ASSISTANT_MODELS"] = models
        started = time.perf_counter()
        assistant(*arguments)
        line("The last one once, with nothing trained yet", f"{time.perf_counter() - started:.1f} s")


def scores(scored: list[tuple[Row, Calls]]) -> list[str]:
    wanted = [(row, calls[0] if calls else None) for row, calls in scored if row["accept"]]
    unwanted = [{call["tool"] for call in calls} for row, calls in scored if not row["accept"]]
    shares = (
        [bool(call) and call["tool"] in row["accept"] and carries_values(row, call) for row, call in wanted],
        [bool(tools - READING_TOOLS) for tools in unwanted],
        [bool(call) and call["tool"] not in {*row["accept"], *READING_TOOLS} for row, call in wanted],
        [bool(tools) and tools <= READING_TOOLS for tools in unwanted],
    )
    return [f"{statistics.mean(each):.1%}" for each in shares]


def carries_values(row: Row, call: dict[str, Any]) -> bool:
    has_task = words(row.get("todo", "")) <= words(json.dumps(call["args"]))
    return has_task and ("seconds" not in row or call["args"].get("seconds") == row["seconds"])


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def half_of(row: Row) -> str:
    return "unseen" if hashlib.sha256(row["text"].encode()).digest()[0] % 2 else "studied"


def part_of(row: Row) -> str:
    """Errors are only ever looked at in the studied part."""
    digest = hashlib.sha256(row["text"].encode()).digest()
    return "unseen" if digest[0] % 2 and digest[1] % 2 else "studied"


def ours() -> Callable[..., Calls]:
    from assistant.commands.parser import Parser
    from assistant.config import load_settings
    from assistant.tools.context import local_now
    from assistant.tools.loading import load_registry

    settings = load_settings()
    parser = Parser(settings, load_registry(settings, print))
    parser.warm()
    parser.train()
    return lambda text, now=None: [
        {"tool": call.tool, "args": call.args} for call in parser.parse(text, now or local_now())
    ]


def parsed(texts: list[str], *flags: str) -> list[Calls]:
    output = assistant("parse", "-", *flags, lines="".join(f"{text}\n" for text in texts))
    return [json.loads(each)["calls"] for each in output.splitlines()]


def assistant(*arguments: str, lines: str = "") -> str:
    command = [sys.executable, "-m", "assistant", *arguments]
    return subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", check=True).stdout


def read_rows(path: Path) -> list[Row]:
    return [json.loads(each) for each in path.read_text(encoding="utf-8").splitlines()]


def header(*names: str) -> None:
    print()
    line(*names)
    line(*["---"] * len(names))


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()

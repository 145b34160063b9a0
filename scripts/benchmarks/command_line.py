"""The processor time of each command as a whole process, with a month's data and with ten times that."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from listening_rig import table

from assistant.store.database import Database
from assistant.store.runs import Run, Runs, State, Step

RUNS, MEMORIES, DOCUMENTS = 1000, 100, 10
REPEATS = 3
COMMANDS = [
    ["--help"],
    ["ask", "what time is it"],
    ["ask", "set a timer for five minutes"],
    ["ask", "add oats to the shopping list"],
    ["ask", "convert 5 miles to kilometres"],
    ["ask", "what is in box 7?"],
    ["parse", "remind me to call home at half past six"],
    ["memory", "list"],
    ["memory", "search", "box 7"],
    ["memory", "export"],
    ["docs", "list"],
    ["docs", "search", "valve 3"],
    ["trace", "list"],
    ["trace", "list", "--search", "absent"],
    ["tools", "list"],
    ["models", "list"],
    ["config"],
]


def cpu_seconds(home, *arguments):
    """With those of the processes that it starts."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    # An installed program has its bytecode.
    environment = os.environ | {"ASSISTANT_HOME": str(home), "ASSISTANT_LLM_URL": "off", "PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run([sys.executable, "-m", "assistant", *arguments], env=environment, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def fill(home, scale):
    database = Database(home / "assistant.db")
    with database.write():
        for number in range(RUNS * scale):
            run = Run(
                "what time is it", "voice", "en", conversation=str(number // 3), outcome="done", answer="It is noon."
            )
            Runs(database).add(run)
            Runs(database).save_steps(Step("clock", {}, trace_id=run.trace_id, state=State.SUCCESS, result=run.answer))
    database.close()
    facts = [json.dumps({"text": f"Box {number} holds part {number * 7}"}) for number in range(MEMORIES * scale)]
    (home / "facts.jsonl").write_text("\n".join(facts))
    (home / "papers").mkdir()
    for number in range(DOCUMENTS * scale):
        (home / "papers" / f"{number}.md").write_text(
            f"# Valve {number}\n\n" + f"Valve {number} opens at {number} bar. " * 20
        )
    cpu_seconds(home, "memory", "import", str(home / "facts.jsonl"))
    cpu_seconds(home, "docs", "add", str(home / "papers"))


def main():
    columns = []
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            fill(home := Path(folder), scale)
            columns.append([statistics.median(cpu_seconds(home, *each) for _ in range(REPEATS)) for each in COMMANDS])
    rows = [
        [f"`{' '.join(command)}`", *(f"{each:.2f} s" for each in times)]
        for command, *times in zip(COMMANDS, *columns, strict=True)
    ]
    table(["`assistant ...`", "Usual", "10x"], rows)


if __name__ == "__main__":
    main()

"""First downloads, the text models' memory and speed, and what scripts/run adds. Usage: install.py DATA_FOLDER

Each row is a fresh process. The models go to a temporary folder. Linux only.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]

PULL = """
import resource, sys
from assistant.models.cache import ensure
folder = ensure(sys.argv[1])
own, converter = resource.getrusage(resource.RUSAGE_SELF), resource.getrusage(resource.RUSAGE_CHILDREN)
size = sum(path.stat().st_size for path in folder.rglob("*"))
print(f"{sum(converter[:2]):.1f} s | {converter.ru_maxrss >> 10} MiB | {own.ru_maxrss >> 10} MiB | {size / 1e6:.0f} MB")
"""

EMBED = """
import json, sys, time
import ctranslate2, psutil
from assistant.search.encoders import embed
texts = json.load(sys.stdin)
before, started = psutil.Process().memory_info().rss, time.perf_counter()
embed([sys.argv[1]])
added, loaded = psutil.Process().memory_info().rss - before, time.perf_counter()
embed([sys.argv[1], *texts])
print(f"{added >> 20} MiB | {loaded - started:.2f} s | {len(texts) / (time.perf_counter() - loaded):.0f}")
"""


def row(label: str, program: str, argument: str, text: str = "") -> None:
    cells = subprocess.check_output([sys.executable, "-c", program, argument], input=text, text=True)
    print(f"| {label} | {cells.strip()} |", flush=True)


def median_ms(*command: str | Path) -> float:
    times = []
    for _ in range(20):
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def main(data: Path) -> None:
    print("| Model | Conversion, processor time | Converter's peak | Caller's peak | On disk |\n|---|---|---|---|---|")
    for name in ("tiny", "base", "small", "embedder", "reranker"):
        row(name, PULL, name)

    lines = (data / "commands-en.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [text for line in lines if (text := json.loads(line)["text"]).isascii()][:1000]
    print("\n| Embedder's vocabulary | Memory | Load | Sentences a second |\n|---|---|---|---|")
    row("English and Chinese", EMBED, "hello", json.dumps(texts))
    row("whole", EMBED, "привет", json.dumps(texts))

    print("\n| `config path` through | Median |\n|---|---|")
    for launcher in ("scripts/run", ".venv/bin/assistant"):
        print(f"| `{launcher}` | {median_ms(ROOT / launcher, 'config', 'path'):.0f} ms |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ASSISTANT_MODELS"] = scratch
        main(Path(sys.argv[1]))

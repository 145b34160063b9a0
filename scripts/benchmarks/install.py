"""The cost of converting each model, and of the embedder's two vocabularies. Usage: install.py DATA_FOLDER

Each row is a fresh process. The models go to a temporary folder. Linux only.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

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
from assistant.retrieval.encoders import embed
texts = json.load(sys.stdin)
before, started = psutil.Process().memory_info().rss, time.process_time()
embed([sys.argv[1]])
added, loaded = psutil.Process().memory_info().rss - before, time.process_time()
embed([sys.argv[1], *texts])
print(f"{added >> 20} MiB | {loaded - started:.2f} s | {len(texts) / (time.process_time() - loaded):.0f}")
"""


def row(label: str, program: str, argument: str, text: str = "") -> None:
    cells = subprocess.check_output([sys.executable, "-c", program, argument], input=text, text=True)
    print(f"| {label} | {cells.strip()} |", flush=True)


def main(data: Path) -> None:
    print("| Model | Conversion, processor time | Converter's peak | Caller's peak | On disk |\n|---|---|---|---|---|")
    for name in ("parakeet", "tiny", "base", "small", "embedder", "reranker", "reranker-multilingual", "reader"):
        row(name, PULL, name)

    lines = (data / "commands-en.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [text for line in lines if (text := json.loads(line)["text"]).isascii()][:1000]
    print("\n| Embedder's vocabulary | Memory | Load | Sentences a second |\n|---|---|---|---|")
    row("English and Chinese", EMBED, "hello", json.dumps(texts))
    row("whole", EMBED, "привет", json.dumps(texts))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ASSISTANT_MODELS"] = scratch
        main(Path(sys.argv[1]))

"""Search quality and speed beside plain FTS5. Its sets are in memory_sets/, so it ignores the data folder.

Usage: python scripts/benchmarks/memory.py [DATA] [quality] [scale]
"""

import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date
from functools import partial
from os import environ

import numpy as np
from relevance import SETS, imported, labelled

from assistant.memory.erasing import Eraser
from assistant.memory.facts import Memory
from assistant.retrieval.encoders import embed, rerank
from assistant.retrieval.index import HybridIndex
from assistant.retrieval.snapshot import packed
from assistant.retrieval.terms import content_words

# No weight or rule was chosen on this one. Keep it so.
HELD_OUT = "conversation-3.txt"


class Peer:
    """FTS5 with stemming and stop words; as a hybrid, with neighbouring turns, vectors and the reranker too."""

    def __init__(self, lines):
        self.lines = lines
        self.connection = sqlite3.connect(":memory:")
        self.connection.execute("CREATE VIRTUAL TABLE turns USING fts5 (text, around, tokenize = porter)")
        around = (" ".join(lines[max(0, row - 1) : row] + lines[row + 1 : row + 2]) for row in range(len(lines)))
        self.connection.executemany("INSERT INTO turns VALUES (?, ?)", zip(lines, around, strict=True))

    def plain(self, query):
        match = f"text: ({self._any_word(query)})"
        return [row for (row,) in self.connection.execute("SELECT rowid FROM turns(?) ORDER BY rank LIMIT 5", [match])]

    def hybrid(self, vectors, query):
        by_words = np.zeros(len(self.lines))
        select = "SELECT rowid, bm25(turns, 1, 0.3) FROM turns(?)"
        for row, rank in self.connection.execute(select, [self._any_word(query)]):
            by_words[row - 1] = -rank
        scores = z_scores(by_words) + z_scores(vectors @ embed([query])[0])
        top = np.argsort(-scores)[:10]
        order = np.argsort(-z_scores(scores[top]) - z_scores(rerank(query, [self.lines[row] for row in top])))
        return list(top[order] + 1)

    def _any_word(self, query):
        return " OR ".join(f'"{word}"' for word in re.findall(r"\w\w+", query) if content_words(word))


class FirstStage(HybridIndex):
    def _reranked(self, query, hits):
        return hits


def z_scores(scores):
    return (scores - scores.mean()) / (scores.std() or 1)


def timed(action, *arguments):
    started = time.perf_counter()
    result = action(*arguments)
    return result, time.perf_counter() - started


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def conversations(scratch, *names):
    results = {}
    for name in names:
        lines, questions = labelled(name)
        database = imported(scratch, lines)
        peer, memory = Peer(lines), Memory(database)
        memory.warm()
        searches = {
            "FTS5": peer.plain,
            "Usual hybrid": partial(peer.hybrid, embed(lines)),
            "Assistant": partial(memory.index.nearest, limit=5),
            "Its first stage alone": partial(FirstStage(database, "memories", memory.models).nearest, limit=5),
        }
        for question, evidence in questions.items():
            for label, search in searches.items():
                found, seconds = timed(search, question)
                results.setdefault(label, []).append(
                    (found[:1] and found[0] in evidence, evidence & set(found[:5]), seconds)
                )
    rows = []
    for label, outcomes in results.items():
        first, top, seconds = zip(*outcomes, strict=True)
        shares = [f"{statistics.mean(map(bool, each)):.0%}" for each in (first, top)]
        rows.append([label, *shares, f"{statistics.median(seconds) * 1000:.1f} ms"])
    table([f"{len(first)} questions", "Evidence first", "In the top 5", "Median time"], rows)


def forms(scratch):
    """The held-out conversation, written in other ways."""
    turns = []
    for line in (SETS / HELD_OUT).read_text(encoding="utf-8").splitlines()[1:]:
        if line[0] == "@":
            day = date.fromisoformat(line[2:])
        elif line[0] != "?":
            turns.append((day, *line.split(": ", 1)))
    writers = {
        "`1:56 pm on 08 May, 2024 - Name: text`": "1:56 pm on {:%d %B, %Y} - {}: {}".format,
        "`speaker` and `date` fields": lambda day, name, said: {"text": said, "speaker": name, "date": str(day)},
        "No speaker": lambda day, name, said: said,
    }
    questions, rows = labelled(HELD_OUT)[1], []
    for label, write in writers.items():
        index = Memory(imported(scratch, [write(*turn) for turn in turns])).index
        found = [bool(evidence & set(index.nearest(question, 5))) for question, evidence in questions.items()]
        rows.append([label, f"{statistics.mean(found):.0%}"])
    table(["Written as", "In the top 5"], rows)


def start_seconds(home):
    command = [sys.executable, "-m", "assistant", "ask", "what time is it"]
    variables = environ | {"ASSISTANT_HOME": str(home), "ASSISTANT_LLM_URL": "off"}
    return min(
        timed(partial(subprocess.run, command, env=variables, capture_output=True, check=True))[1] for _ in range(5)
    )


def scale(scratch):
    """Each turn joins two real ones and reuses the first one's vector: embedding them all would take too long."""
    turns, questions = labelled("conversation-1.txt")
    vectors, asked = [packed(vector) for vector in embed(turns)], list(questions)[:40]
    empty = imported(scratch, [])
    rows = [[0, "", "", "", "", "", f"{start_seconds(empty.path.parent):.2f} s", ""]]
    for count in (10_000, 100_000):
        chooser = random.Random(count)
        lines = [
            f"{turns[row % len(turns)]} {chooser.choice(turns).partition(': ')[2][:50]} {row}" for row in range(count)
        ]
        database, import_seconds = timed(imported, scratch, lines)
        with database.write() as connection:
            reused = ((row + 1, vectors[row % len(turns)]) for row in range(count))
            connection.conn.executemany("INSERT INTO memories_vectors (id, vector) VALUES (?, ?)", reused)
        memory, peer = Memory(database), Peer(lines)
        eraser = Eraser(database, memory)
        forget_seconds = timed(eraser.erase, eraser.memories([memory.get(5)]))[1]
        first_seconds = timed(memory.search, asked[0])[1]
        ours, plain = ([timed(search, each)[1] * 1000 for each in asked] for search in (memory.search, peer.plain))
        rows.append(
            [f"{count:,}", f"{import_seconds:.1f} s", f"{first_seconds:.2f} s"]
            + [f"{statistics.median(each):.0f} / {max(each):.0f} ms" for each in (ours, plain)]
            + [
                f"{forget_seconds:.1f} s",
                f"{start_seconds(database.path.parent):.2f} s",
            ]
            + [f"{database.path.stat().st_size / 1e6:.0f} MB"]
        )
    header = [
        "Memories",
        "Import, by words",
        "First search",
        "Warm, median / worst",
        "FTS5",
        "Forget",
        "Start-up",
        "File",
    ]
    table(header, rows)
    print(f"Embedding: {len(turns) / timed(embed, turns)[1]:.0f} turns a second.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if "scale" not in sys.argv or "quality" in sys.argv:
            conversations(folder, "conversation-1.txt", "conversation-2.txt")
            conversations(folder, "conversation-4.txt")
            conversations(folder, HELD_OUT)
            forms(folder)
        if "quality" not in sys.argv or "scale" in sys.argv:
            scale(folder)

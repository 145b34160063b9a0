"""Answers with no chat model, through the tool that the assistant itself uses.

Usage: python scripts/benchmarks/answers.py DATA [en] [zh] [scale]

DATA holds questions-en.jsonl and questions-zh.jsonl: XQuAD's articles, each with `title`, `paragraphs` and `questions`.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from relevance import indexed, labelled, libraries

from assistant import NothingFound
from assistant.config import load_settings
from assistant.memory.facts import Memory
from assistant.tools.context import Context
from assistant.tools.loading import load_registry


class Asker:
    def __init__(self, documents, database, language="en"):
        settings = replace(load_settings(), home=database.path.parent, disabled_tools=(), mcp_servers={})
        registry = load_registry(settings, print)
        self.context = Context(
            settings, database, registry, Memory(database), documents, None, None, None, language=language
        )

    def __call__(self, question):
        """The answer's text, or nothing."""
        try:
            return self.context.registry["look_up"](self.context, question).text
        except NothingFound:
            return ""


def articles(data, language, scratch, *, every=1, start=0):
    """Three quarters of the articles are added. `every` and `start` thin the questions out."""
    rows = list(map(json.loads, (Path(data) / f"questions-{language}.jsonl").read_text(encoding="utf-8").splitlines()))
    folder, asked = Path(tempfile.mkdtemp(dir=scratch)), []
    for place, row in enumerate(rows):
        if is_added := place % 4 != 3:
            (folder / f"{row['title']}.md").write_text("\n\n".join(row["paragraphs"]), encoding="utf-8")
        asked += [(each["question"], is_added and each["answer"]) for each in row["questions"]]
    ask = Asker(*indexed(folder), language)
    answers = [(ask(question), reference) for question, reference in asked[start::every]]
    holds = statistics.mean(reference in answer for answer, reference in answers if reference)
    off_target = statistics.mean(
        bool(answer) and not (reference and reference in answer) for answer, reference in answers
    )
    length = statistics.median(len(answer.encode()) for answer, _ in answers if answer)
    print(
        f"| `questions-{language}` | {len(answers)} | {holds:.1%} | {off_target:.1%} | {length:.0f} bytes |", flush=True
    )


def scale(scratch, count=5000):
    """Each document has four passages of the manuals and reuses their vectors: embedding them all would take long."""
    documents, database, questions = next(libraries(scratch))
    with database.read() as connection:
        known = dict(connection.execute("SELECT text, vector FROM passages JOIN passages_vectors USING (id)"))
    folder, chooser, texts = Path(tempfile.mkdtemp(dir=scratch)), random.Random(1), sorted(known)
    for number in range(count):
        sections = (f"# Part {part}\n\n```\n{text}\n```" for part, text in enumerate(chooser.sample(texts, 4)))
        (folder / f"{number}.md").write_text("\n\n".join(sections), encoding="utf-8")
    documents.folders.add(folder)
    documents.folders.refresh()
    with database.write() as connection:
        rows = connection.execute("SELECT id, text FROM passages").fetchall()
        reused = ((row, known.get(text, known[texts[0]])) for row, text in rows)
        connection.conn.executemany("INSERT OR IGNORE INTO passages_vectors (id, vector) VALUES (?, ?)", reused)
    ask = Asker(documents, database)
    for fact in labelled("facts-7.txt")[0]:
        ask.context.memory.add(fact)
        ask.context.registry["note_add"](ask.context, f"Check that {fact}")
    ask.context.memory.warm()
    documents.warm()
    walls, processors = [], []
    for _, question, _ in questions[::6]:
        wall, processor = time.perf_counter(), time.process_time()
        ask(question)
        walls.append((time.perf_counter() - wall) * 1000)
        processors.append((time.process_time() - processor) * 1000)
    times = f"{statistics.median(walls):.0f} / {max(walls):.0f} ms | {statistics.median(processors):.0f} ms"
    print(f"| {count:,} documents, {len(rows):,} passages | {times} |")


if __name__ == "__main__":
    chosen = sys.argv[2:] or ["en", "zh", "scale"]
    with tempfile.TemporaryDirectory() as temporary:
        for name in chosen:
            scale(temporary) if name == "scale" else articles(sys.argv[1], name, temporary)

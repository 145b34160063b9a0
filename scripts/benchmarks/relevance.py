"""Fits the scores in assistant/retrieval/weights.toml to the examples in memory_sets/, and takes each feature away.

Usage: python scripts/benchmarks/relevance.py [DATA] [write]

Nothing in the data folder is used. Each figure comes from sets that were left out of the fit, one at a time.
"""

import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import metadata
from pathlib import Path

import numpy as np

from assistant.documents.library import Documents
from assistant.documents.passages import answer_units
from assistant.memory.facts import Memory
from assistant.memory.transfer import import_text
from assistant.retrieval.features import (
    Candidate,
    describe_passages,
    describe_sentences,
    describe_statements,
    read_statements,
)
from assistant.retrieval.relevance import WEIGHTS
from assistant.store.database import Database
from assistant.threads import no_progress

SETS = Path(__file__).parent / "memory_sets"

ALONE = ["appliances.md", "净水器说明书.md", "Lichens.md", "蜜蜂.md"]

BY_WORDS = "yes_or_no lacks_kind implied lacks_name lacks_person other_owner other_kind other_thing roles_swapped"
OF_PASSAGE = "coverage lacks_name lacks_kind other_heading"
# For each kind of score, its features with each model that may be the best at hand, the fullest set first.
FEATURES = {
    "statement": {
        "reader": f"{BY_WORDS} every_word_and_kind cosine logit logit_trimmed margin",
        "multilingual": f"{BY_WORDS} multilingual share other_subject cosine cosine_unshared logit",
        "reranker": f"{BY_WORDS} cosine logit logit_trimmed",
        "across": "across_scripts share lacks_kind lacks_person other_subject cosine",
        "embedder": f"{BY_WORDS} other_subject cosine cosine_unshared",
        "words": f"{BY_WORDS} share",
    },
    "passage": {
        "reader": f"{OF_PASSAGE} first_found logit behind_best above_usual margin",
        "reranker": f"{OF_PASSAGE} first_found logit behind_best above_usual",
        "embedder": f"{OF_PASSAGE} first_found cosine",
        "words": f"{OF_PASSAGE} first_found",
    },
    "sentence": {
        "reader": "lacks_kind logit margin",
        "reranker": "share lacks_kind logit",
        "words": "share lacks_kind",
    },
}
# Taken off the log odds. A wrong fact costs more than no answer; a passage shows its source, and is easily checked.
CAUTION = {"statement": 0.7, "statement.reader": 0.3, "passage": -0.5, "sentence": 0.0}


@dataclass
class Example:
    group: str
    question: str
    text: str
    features: dict
    answers: bool
    is_answerable: bool = True


def labelled(name):
    """The lines, and for each question the numbers, from 1, of those that answer it."""
    lines, questions = [], {}
    for line in (SETS / name).read_text(encoding="utf-8").splitlines()[1:]:
        if line[0] in "?!":
            questions.setdefault(line[2:], set()).update([len(lines)] if line[0] == "?" else [])
        elif line[0] != "@":
            lines.append(line)
    return lines, questions


def imported(scratch, lines):
    """A line is a text or a whole record."""
    records = [line if isinstance(line, dict) else {"text": line} for line in lines]
    database = Database(Path(tempfile.mkdtemp(dir=scratch)) / "assistant.db")
    import_text(database, "benchmark", "\n".join(map(json.dumps, records)), no_progress)
    return database


def indexed(folder):
    documents = Documents(database := Database(folder.with_suffix(".db")))
    documents.folders.add(folder)
    documents.folders.refresh()
    documents.index.embed_pending()
    return documents, database


def libraries(scratch):
    """Each set of documents, with its questions: the group of each, its text, and what its answer must hold."""
    manuals, papers = Path(scratch) / "manuals", shutil.copytree(SETS / "papers", Path(scratch) / "papers")
    manuals.mkdir()
    for folder in (manuals, papers):
        questions, group = [], ""
        for line in (SETS / f"{folder.name}.txt").read_text(encoding="utf-8").splitlines()[2:]:
            if line[0] == "@":
                group = line[2:]
                (folder / group).write_text(metadata(Path(group).stem).get_payload(), encoding="utf-8")
            else:
                question, _, expected = line.partition(" => ")
                questions.append(
                    (group or f"papers-{len(questions) % 5}", question, expected and expected.split(" | "))
                )
        if folder == papers:
            lines, asked = labelled("handbook.md")
            (folder / "handbook.md").write_text("\n".join(lines), encoding="utf-8")
            questions += [("handbook", each, [lines[row - 1] for row in rows]) for each, rows in asked.items()]
        yield *indexed(folder), questions
    # Many users have only a few files, where most questions have no answer and no passage has rivals.
    for name in ALONE:
        (folder := Path(scratch) / Path(name).stem).mkdir()
        text = Path(shutil.copy(papers / name, folder)).read_text(encoding="utf-8")
        held = [
            (group, question, [each for each in expected if each in text]) for group, question, expected in questions
        ]
        asked = [each for place, each in enumerate(held) if each[2] or place % 8 == ALONE.index(name)]
        yield *indexed(folder), [(group, question, expected) for group, question, expected in asked]


def statement_examples(scratch):
    for path in sorted(SETS.glob("facts*.txt")):
        lines, questions = labelled(path.name)
        index = Memory(imported(scratch, lines)).index
        for question, evidence in questions.items():
            hits = index.shortlist(question, 3)
            describe_statements(question, candidates := [Candidate(hit.text) for hit in hits], index.models)
            read_statements(question, candidates, index.models)
            for hit, each in zip(hits, candidates, strict=True):
                yield Example(path.name, question, each.text, each.features, hit.id in evidence, bool(evidence))


def document_examples(scratch):
    passages, sentences = [], []
    for documents, database, questions in libraries(scratch):
        models = documents.index.models
        for group, question, expected in questions:
            for each in describe_passages(question, documents.candidates(question)[1], models):
                answers = any(part in each.text for part in expected)
                passages.append(
                    Example(
                        group, f"{database.path.stem}: {question}", each.whole, each.features, answers, bool(expected)
                    )
                )
                units = answer_units(each.text)
                holding = [any(part in unit for part in expected) for unit in units]
                if any(holding) and not all(holding):
                    described = describe_sentences(question, each, units, models)
                    sentences += [Example(group, question, *row) for row in zip(units, described, holding, strict=True)]
    return passages, sentences


def fitted(rows, labels):
    """Logistic regression by Newton's method, with a little weight decay. The last weight is the bias."""
    scale = np.maximum(rows.std(axis=0), 0.3)
    inputs = np.c_[rows / scale, np.ones(len(rows))]
    weights, decay = np.zeros(inputs.shape[1]), np.diag([0.3] * rows.shape[1] + [1e-6])
    for _ in range(15):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        curvature = (inputs.T * (chances * (1 - chances))) @ inputs + decay
        weights -= np.linalg.solve(curvature, inputs.T @ (chances - labels) + decay @ weights)
    return weights / np.r_[scale, 1]


def arrays(examples, names):
    rows = np.array([[each.features[name] for name in names] for each in examples])
    return rows, np.array([each.answers for each in examples], float)


def left_out_scores(examples, names):
    (rows, labels), groups = arrays(examples, names), np.array([each.group for each in examples])
    scores = np.zeros(len(examples))
    for group in set(groups):
        weights = fitted(rows[groups != group], labels[groups != group])
        scores[groups == group] = rows[groups == group] @ weights[:-1] + weights[-1]
    return scores


def loss(examples, names):
    signs = np.array([1 if each.answers else -1 for each in examples])
    return np.logaddexp(0, -signs * left_out_scores(examples, names)).mean()


def outcomes(kind, examples, names, caution):
    """The shares of the questions that end rightly, by an answer or by none, and in a wrong answer."""
    best = {}
    for score, each in sorted(zip(left_out_scores(examples, names), examples, strict=True), key=lambda pair: pair[0]):
        best[each.group, each.question] = (kind == "sentence" or score > caution, each)
    right = np.mean([each.answers if told else not each.is_answerable for told, each in best.values()])
    return len(best), right, np.mean([told and not each.answers for told, each in best.values()])


def main(scratch):
    passages, sentences = document_examples(scratch)
    tables = ["# Written by scripts/benchmarks/relevance.py, from the model-written examples beside it."]
    print(
        "| Score | Models | Questions | Right | Wrong | Rise in loss without each feature, in % |\n" + "|---" * 6 + "|"
    )
    for kind, examples in {
        "statement": list(statement_examples(scratch)),
        "passage": passages,
        "sentence": sentences,
    }.items():
        for profile, listed in FEATURES[kind].items():
            names = listed.split()
            caution = CAUTION.get(f"{kind}.{profile}", CAUTION[kind])
            usable = [each for each in examples if each.features.keys() >= set(names)]
            weights = fitted(*arrays(usable, names)) - np.r_[np.zeros(len(names)), caution]
            lines = (f"{name} = {weight:.3f}" for name, weight in zip([*names, "bias"], weights, strict=True))
            tables.append("\n".join([f"[{kind}.{profile}]", *lines]))
            whole = loss(usable, names)
            rises = (
                f"{name} {100 * loss(usable, [each for each in names if each != name]) / whole - 100:.0f}"
                for name in names
            )
            count, right, wrong = outcomes(kind, usable, names, caution)
            print(f"| {kind} | {profile} | {count} | {right:.0%} | {wrong:.1%} | {', '.join(rises)} |", flush=True)
    if "write" in sys.argv:
        WEIGHTS.write_text("\n\n".join(tables) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)

"""Fits the scores in assistant/retrieval/weights.toml to the examples in memory_sets/, and takes each feature away.

Usage: python scripts/benchmarks/relevance.py [DATA] [write]

Nothing in the data folder is used. Each figure comes from sets that were left out of the fit, one at a time.
"""

import itertools
import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import metadata
from pathlib import Path

import numpy as np

from assistant.documents.library import Documents
from assistant.memory.facts import Memory
from assistant.memory.transfer import import_text
from assistant.retrieval import encoders
from assistant.retrieval.available import AvailableModels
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

BY_WORDS = "yes_or_no lacks_kind implied lacks_name lacks_person other_owner other_kind roles_swapped"
LEAD = "lead no_rivals"
IN_ENGLISH = f"{BY_WORDS} {LEAD} other_subject logit logit_trimmed"
OF_PASSAGE = "coverage lacks_name lacks_kind other_heading"
ALIGNED = "coverage lacks_name other_heading length share personal closeness behind_best above_usual"
# For each kind of score, its features with each model that may be the best at hand, the fullest set first.
FEATURES = {
    "statement": {
        "reader": f"{IN_ENGLISH} english_cosine thing_similarity margin",
        "multilingual": f"{BY_WORDS} {LEAD} multilingual minimal_pair cosine logit",
        "reranker": f"{IN_ENGLISH} cosine",
        "across": f"across_scripts {LEAD} share lacks_person other_subject cosine",
        "embedder": f"{BY_WORDS} {LEAD} other_subject minimal_pair cosine",
        "words": f"{BY_WORDS} other_subject minimal_pair share",
    },
    "passage": {
        "reader": f"{ALIGNED} margin",
        "aligned": ALIGNED,
        "reranker": f"{OF_PASSAGE} first_found logit behind_best above_usual",
        "embedder": f"{OF_PASSAGE} first_found cosine",
        "words": f"{OF_PASSAGE} first_found",
    },
    "sentence": {
        "reader": "has_kind similarity cosine margin",
        "aligned": "has_kind similarity cosine",
        "reranker": "has_kind share logit",
        "words": "has_kind share",
    },
}
# Taken off the log odds. A wrong fact costs more than no answer; a passage shows its source, and is easily checked.
CAUTION = {
    "statement": 1.0,
    "statement.reader": 0.9,
    "statement.multilingual": 1.6,
    "statement.across": 0.5,
    "passage": -0.6,
    "passage.reader": -0.5,
    "sentence": 0.0,
}
# Divides the log odds. The sentence score is surer of itself than it should be where an answer leans on the next one.
DOUBT = {"sentence": 1.5, "sentence.reader": 1.9}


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
    papers = shutil.copytree(SETS / "papers", Path(scratch) / "papers")
    for folder in (Path(scratch) / "manuals", Path(scratch) / "manuals-2", papers):
        folder.mkdir(exist_ok=True)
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


def fact_stores():
    """Each set whole, and a few of its facts alone, as a new user has them."""
    for path in sorted(SETS.glob("facts*.txt")):
        lines, questions = labelled(path.name)
        yield path.name, lines, questions
        for start in (3, 12):
            rows = range(start + 1, start + 4)
            held = {
                question: {row - start for row in evidence if row in rows} for question, evidence in questions.items()
            }
            asked = {
                each: held[each]
                for place, each in enumerate(held)
                if held[each] or not questions[each] or place % 9 == 0
            }
            yield path.name, lines[start : start + 3], asked


def statement_examples(scratch):
    for number, (group, lines, questions) in enumerate(fact_stores()):
        index = Memory(imported(scratch, lines)).index
        for question, evidence in questions.items():
            hits = index.shortlist(question, 3)
            candidates = [Candidate(hit.text, lead=hit.lead) for hit in hits]
            describe_statements(question, candidates, index.models)
            read_statements(question, candidates, index.models)
            for hit, each in zip(hits, candidates, strict=True):
                yield Example(
                    group, f"{number}: {question}", each.text, each.features, hit.id in evidence, bool(evidence)
                )


class WithoutEnglishEmbedder(AvailableModels):
    def run(self, model, *inputs):
        return None if model is encoders.embed_tokens else super().run(model, *inputs)


def document_examples(scratch):
    """English questions come twice: as they are judged with every model, and with the reranker alone."""
    passages, sentences = [], []
    for documents, database, questions in libraries(scratch):
        for (group, question, expected), is_whole in itertools.product(questions, (True, False)):
            models = documents.index.models if is_whole else WithoutEnglishEmbedder(no_progress)
            rarities, name = documents.index.rarities(question), f"{database.path.stem}: {question}"
            for each in describe_passages(question, rarities, documents.candidates(question)[1], models):
                if is_whole and "closeness" not in each.features:
                    continue
                answers = any(part in each.text for part in expected)
                passages.append(Example(group, name, each.whole, each.features, answers, bool(expected)))
                holding = [any(part in sentence for part in expected) for sentence in each.sentences]
                if any(holding) and not all(holding):
                    rows = zip(each.sentences, describe_sentences(question, each, models), holding, strict=True)
                    sentences += [Example(group, name, *row) for row in rows]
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
            weights /= DOUBT.get(f"{kind}.{profile}", DOUBT.get(kind, 1))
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

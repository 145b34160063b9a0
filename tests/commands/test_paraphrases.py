"""The classifier and the taggers, and the files that they learn from."""

import itertools
import random
import re
from pathlib import Path

import numpy as np
import pytest

from assistant import commands
from assistant.commands.calls import Call, Circumstances
from assistant.commands.paraphrases import features, sparse, tagger
from assistant.commands.paraphrases.marked import marked_files, read_sections
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.templates import TemplateError


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_heading_names_a_tool_and_each_mark_can_be_read(registry, language):
    book = Phrasebook(language)
    sections = [section for path in marked_files(language) for section in read_sections(path)]
    assert {section.intent.tool for section in sections} - set(registry.origins) == {"none", "say_again"}
    for phrase in {phrase for section in sections for phrase in section.definitions.values()}:
        book.check(book.phrase(phrase))


def test_marks_are_read_word_by_word_and_an_unknown_one_is_named(tmp_path):
    (path := tmp_path / "tea.txt").write_text(
        "[cups] = {cups:integer}\n= tea\n[aside: I'm cold], [cups: twenty two] cups\n= none\n[pots: two] pots\n"
    )
    spelling = Phrasebook("en").spelling
    tea, none = read_sections(path)
    ((tokens, marks),) = tea.sentences(spelling)
    assert [token.word for token in tokens] == ["i", "am", "cold", "twenty", "two", "cups"]
    assert marks == ["aside", "aside", "aside", "cups", "cups", ""]
    with pytest.raises(TemplateError, match=r"nothing defines \[pots\]"):
        list(none.sentences(spelling))


@pytest.mark.parametrize("seed", range(5))
def test_the_taggers_probabilities_are_those_of_all_markings_added_up(seed):
    chance, length, marks = np.random.default_rng(seed), random.Random(seed).randint(1, 5), 3
    scores, moves = chance.normal(size=(1, length, marks)), chance.normal(size=(marks, marks))
    shares, pairs = np.zeros((length, marks)), np.zeros((marks, marks))
    for path in itertools.product(range(marks), repeat=length):
        steps = list(itertools.pairwise(path))
        odds = np.exp(scores[0, range(length), path].sum() + sum(moves[step] for step in steps))
        shares[range(length), path] += odds
        for step in steps:
            pairs[step] += odds
    found_shares, found_pairs = tagger._marginals(scores, moves)
    assert np.allclose(found_shares[0], shares / shares[0].sum())
    assert np.allclose(found_pairs, pairs / shares[0].sum())


def test_a_remark_names_what_the_pronoun_means(parser, now):
    last = Call("list_add", {"items": ["leeks", "potatoes"], "list": "shopping"})
    stored = {"item": ["leeks", "potatoes"], "list": ["shopping"]}
    found = parser.understand("oh, we've got potatoes, take those off", now, Circumstances([last], stored=stored))
    assert [(call.tool, call.args["items"]) for call in found.calls] == [("list_remove", ["potatoes"])]


def test_that_day_is_the_one_that_was_worked_out(parser, now):
    last = Call("clock", {"show": "date", "plus": 10, "unit": "working days"}, data={"at": "2027-03-24"})
    (call,) = parser.parse("remind me that day at 10 am to chase the invoice", now, previous=[last])
    assert call.args["at"] == "2027-03-24T10:00:00"


def test_other_words_for_say_that_again(parser, now):
    assert parser.understand("sorry, could you run that by me once more?", now, Circumstances()).asks_to_repeat
    assert not parser.understand("run the dishwasher once more", now, Circumstances()).asks_to_repeat


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_kind_that_the_code_asks_for_is_defined(language):
    code = "".join(path.read_text(encoding="utf-8") for path in Path(commands.__file__).parent.rglob("*.py"))
    asked_for = set(re.findall(r'\.(?:match|has|spans|read)\("(\w+)"', code))
    book = Phrasebook(language)
    assert len(asked_for) > 100
    assert {kind for kind in asked_for if not (book.knows(kind) or kind in book.readers)} == set()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_sentence_has_the_same_features_alone_as_among_others(language):
    book = Phrasebook(language)
    texts = ["stop", "well, set a timer for 5 minutes", "", "the", ", 好的，明天七点叫我", "no no no"]
    sentences = [features.Lexicon(book).see(each, [""] * len(each)) for each in map(book.spelling.tokens, texts)]
    together, counts = features.of_sentences(sentences)
    for seen, own in zip(sentences, np.split(together, counts.cumsum()), strict=False):
        assert np.array_equal(features.of_sentences([seen])[0], own)
    alone = [features.of_words([seen], [text], ["tool"]) for seen, text in zip(sentences, texts, strict=True)]
    assert np.array_equal(features.of_words(sentences, texts, ["tool"] * len(texts)), np.concatenate(alone))


def test_a_rare_or_unknown_feature_has_the_row_that_learns_nothing():
    known = sparse.vocabulary(np.array([9, 5, 7, 9, 5], np.uint32), least=2)
    lines = sparse.rows_of(np.array([[9, 7, 5], [1, 9, 12]], np.uint32), known)
    assert lines.tolist() == [[2, 0, 1], [0, 2, 0]]
    rows, gradient = sparse.by_row(lines, np.array([[1], [10]], np.float32))
    assert dict(zip(rows.tolist(), gradient[:, 0].tolist(), strict=True)) == {1: 1, 2: 11}

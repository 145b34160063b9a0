import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import settings as trials
from hypothesis import strategies as st

from assistant.config import Settings
from assistant.dictation.cleaning import clean
from assistant.text import words

DEFAULTS = Settings(Path())
LINES = Path(__file__).with_name("cleaned.txt").read_text(encoding="utf-8").splitlines()
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@pytest.fixture(scope="module", autouse=True)
def _text_model():
    from assistant.models.cache import ensure

    ensure("embedder")


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_cleaned(line):
    said, arrow, written = line.partition(" =>")
    assert clean(said.split(" | "), DEFAULTS) == (written.strip() if arrow else said)


@trials(derandomize=True)
@given(st.lists(st.integers(0, 9), min_size=3, max_size=16))
def test_a_run_of_digits_gains_and_loses_none(digits):
    written = clean([f"Dial {' '.join(DIGITS[digit] for digit in digits)} now."], DEFAULTS)
    assert re.sub(r"\D", "", written) == "".join(map(str, digits))


@trials(derandomize=True)
@given(
    st.permutations(["we", "sorry", "mean", "the", "plan", "no", "at", "mark", "is", "Anna", "because", "to"]),
    st.data(),
)
def test_distinct_ordinary_words_all_stay(said, data):
    text = " ".join(word + data.draw(st.sampled_from(["", "", ",", ".", "?"])) for word in said)
    assert words(clean([text], DEFAULTS)) == words(text)


def test_verbatim():
    said = "Um, the the twenty dollars, sorry, thirty question mark"
    assert clean([said], replace(DEFAULTS, dictation_verbatim=True)) == said


def test_a_language_without_rules_keeps_its_words():
    assert clean(["Er kommt um acht."], DEFAULTS, "de") == "Er kommt um acht."


@pytest.mark.parametrize(
    ("said", "written"),
    [("My signature.", "Best,\nAda \\1 gonna"),
     ("Thanks. My signature.", "Thanks. Best,\nAda \\1 gonna"),
     ("Thanks,\nmy signature", "Thanks,\nBest,\nAda \\1 gonna"),
     ("Here it is, insert my signature.", "Here it is, Best,\nAda \\1 gonna"),
     ("It needs my signature.", "It needs my signature."),
     ("My signature is on it.", "My signature is on it."),
     ("Gonna learn see plus-plus, gonnabe.", "Going to learn C++, gonnabe."),
     ("我的地址。", "中山路1号"),
     ("去找张山吧。", "去找张珊吧。")],
)  # fmt: skip
def test_replacements_and_snippets(said, written):
    own = replace(
        DEFAULTS,
        replacements={"gonna": "going to", "see": "C", "see plus plus": "C++", "张山": "张珊", " ": "x"},
        snippets={"my signature": "Best,\nAda \\1 gonna", "我的地址": "中山路1号"},
    )
    assert clean([said], own) == written

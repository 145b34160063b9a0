import ast
import string
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import assistant
from assistant.locales import DEFAULT, FOLDER, LANGUAGES, language_of
from assistant.text import sentences


def replies(language):
    files = (FOLDER / language / "replies").glob("*.toml")
    return {f"{file.stem}.{name}": reply for file in files for name, reply in tomllib.loads(file.read_text()).items()}


def values_in(reply):
    forms = reply.values() if isinstance(reply, dict) else [reply]
    return {name for form in forms for _, name, _, _ in string.Formatter().parse(form) if name}


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {DEFAULT}))
def test_every_reply_is_translated(language):
    assert replies(language).keys() == replies(DEFAULT).keys()


def test_every_reply_that_the_source_names_exists_and_is_given_its_values():
    known, faults = [replies(language) for language in LANGUAGES], []
    for file in Path(assistant.__file__).parent.rglob("*.py"):
        for call in ast.walk(ast.parse(file.read_text())):
            if not isinstance(call, ast.Call):
                continue
            name = getattr(call.func, "attr", getattr(call.func, "id", ""))
            keys = [each.value for each in call.args[:2] if isinstance(each, ast.Constant)]
            if name in ("say", "reply", "Message") and len(keys) == 1 and " " not in keys[0] and "." in keys[0]:
                given_values = {each.arg for each in call.keywords}
                for table in known:
                    if keys[0] not in table or (None not in given_values and values_in(table[keys[0]]) - given_values):
                        faults.append(f"{file.name}:{call.lineno} {keys[0]}")
    assert not faults


@pytest.mark.parametrize(("text", "language"), [("set a timer", "en"), ("打开 Chrome", "zh"), ("", "en"), ("42", "en")])
def test_the_language_of_a_text(text, language):
    assert language_of(text) == language


def test_sentences_end_at_stops_but_not_at_abbreviations():
    found = sentences('Ask Dr. Lee for 3.5 g. of it. He said "no." 好。再见')
    assert found == ["Ask Dr. Lee for 3.5 g. of it.", ' He said "no."', " 好。", "再见"]


@given(st.text("ab .!?。”\n"))
def test_sentences_join_to_the_text_again(text):
    assert "".join(sentences(text)) == text

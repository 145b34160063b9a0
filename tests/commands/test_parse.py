"""`assistant parse`, the trained model's cache, and odd input."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.commands import examples, model
from assistant.commands.parser import MAX_CHARACTERS
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.sentence import Sentence
from assistant.commands.templates import TemplateError

BOOK = Phrasebook("en")
BOOKS = {"en": BOOK, "zh": Phrasebook("zh")}
PARAPHRASE = "声音能再弄得轻柔一些吗"
WORDS = """set a timer for remind me to at on every add my list and no , . - / : ( ) % 0 1 12 30 2.5 9999999999 five
hundred half quarter hour days ago minutes pm tomorrow next february 31st weather in what is times cancel volume make it
提醒我 计时 闹钟 清单 把 加到 零 两 十 万 点 半 分 天 后 每 周 月 号 不对 除以 音量 调到 \ud800 \0 ² İ"""


def calls_of(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line)["calls"] for line in result.stdout.splitlines()]


def test_prints_one_object_a_line_and_runs_nothing(cli, home):
    result = cli("parse", "-", "--now", "2030-05-17T09:30", input="wake me at noon\n\nset a timer\n")
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        {
            "text": "wake me at noon",
            "calls": [{"tool": "reminder_add", "args": {"text": "alarm", "at": "2030-05-17T12:00:00"}}],
        },
        {"text": "", "calls": []},
        {"text": "set a timer", "calls": [{"tool": "timer_start", "args": {}}]},
    ]
    assert not (home / "assistant.db").exists()


@pytest.mark.parametrize("moment", ["soon", "0001-01-01"])
def test_a_bad_moment_is_one_line(cli, moment):
    result = cli("parse", "what time is it", "--now", moment)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "--now" in result.stderr


def test_exact_rules_load_no_model():
    command = [sys.executable, "-X", "importtime", "-m", "assistant", "parse", "what time is it"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "assistant.commands.rules" in imported
    assert not imported & {"assistant.commands.learned", "ctranslate2", "cn2an", "text_to_num", "rapidfuzz"}


def test_examples_need_no_download(cli, tmp_path):
    offline = os.environ | {"ASSISTANT_MODELS": str(tmp_path / "models"), "HF_HUB_OFFLINE": "1"}
    offline["HF_HOME"] = offline["HF_HUB_CACHE"] = str(tmp_path / "hub")
    result = cli("parse", "-", input=f"{PARAPHRASE}\n静音\n", env=offline)
    assert calls_of(result) == [[{"tool": "volume", "args": args}] for args in ({"change": -10}, {"mute": True})]


def test_training_is_safe_side_by_side_and_after_damage(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "folder_of", lambda language: tmp_path)
    monkeypatch.setenv("ASSISTANT_MODELS", str(tmp_path))
    (tmp_path / "examples").mkdir()
    (file := tmp_path / "examples" / "all.txt").write_text("= weather\nis it sunny\n= none\ntell a joke\n")

    def knows_sunny(_=None):
        return [each.intent.tool for each in model.CommandModel(BOOK).intents if "sunny" in each.alone]

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(knows_sunny, range(3))) == [["weather"]] * 3
    (kept,) = (tmp_path / "commands").iterdir()
    trained = kept.stat()
    assert knows_sunny() == ["weather"]
    assert kept.stat().st_mtime_ns == trained.st_mtime_ns

    os.truncate(kept, trained.st_size // 2)
    assert knows_sunny() == ["weather"]
    assert kept.stat().st_size == trained.st_size

    file.write_text("= none\nis it sunny\n= weather\ntell a joke\n")
    assert knows_sunny() == ["none"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_bundled_phrases_are_well_formed(language):
    book = Phrasebook(language)
    rules = [
        rule for tool, sections in book.tools.items() for section in sections for rule in book.rules(tool, section)
    ]
    for template in [*rules, *map(book.kind, book.kinds)]:
        book.check(template)
    assert book.samples.keys() == BOOK.samples.keys()
    assert {examples.Intent.of(heading).tool for heading, _ in examples.read_examples(book)} - book.samples.keys() == {
        "none"
    }


@settings(max_examples=250)
@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=9),
    st.sampled_from(["", "remind me ", "alarm for ", "what is ", "计时"]),
)
def test_any_words_yield_only_valid_calls(parser, registry, now, pieces, opening):
    text = opening + " ".join(pieces)
    for call in parser.parse(text, now, overheard=True):
        json.dumps(call.args, allow_nan=False)
        assert call.args.keys() <= registry[call.tool].parameters.keys()
        parser.parse(" ".join(pieces), now, previous=[call], overheard=True)
        parser.fill(call, registry[call.tool].missing(call.args), " ".join(pieces), now)


@given(st.text("ab ()[]{}<>|!?=:$\\", max_size=12))
def test_any_phrase_parses_or_says_why(text):
    try:
        template = BOOK.parse(text)
    except TemplateError as error:
        assert "missing" in str(error) or "no partner" in str(error) or "no name" in str(error)
    else:
        assert list(template.walk())


def test_long_text_is_taken_whole_up_to_the_limit(parser, now):
    fact = "my poem is " + "la, and la " * 800 + "la"
    assert parser.parse(f"remember that {fact}", now)[0].args == {"text": fact}
    assert parser.parse(f"remember that {fact}" + "a" * MAX_CHARACTERS, now) == []


@pytest.mark.parametrize("piece", ["(", "1 + ", "please ", "no 5 ", "and ", "monday ", "十", "把", "a and "])
@pytest.mark.parametrize("opening", ["", "what is ", "remind me every ", "add "])
@pytest.mark.parametrize("count", [55, 1200])
def test_repetitive_text_changes_nothing(parser, registry, now, opening, piece, count):
    for call in parser.parse(opening + piece * count, now):
        assert registry[call.tool].effect == "read" or registry[call.tool].missing(call.args)


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=6), st.sampled_from(["en", "zh"]))
def test_the_quick_look_rules_out_nothing_that_matches(now, pieces, language):
    book = BOOKS[language]
    sentence = Sentence(" ".join(pieces), book, now)
    for template in [*map(book.kind, book.kinds), *(rule for tool in book.tools for rule in book.rules(tool, "terse"))]:
        assert sentence.may_hold(template) or not any(template.match(sentence, at) for at in range(len(sentence)))


def test_a_greeting_gets_a_short_answer_and_is_no_command(cli, parser, now):
    assert cli("ask", "-", input="Thanks a lot!\n你好\n").stdout.splitlines()[0] == "You are welcome."
    assert parser.parse("hello", now) == []
    assert parser.pleasantry("hello, who won the match", now) == ""

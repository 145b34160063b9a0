"""The real checkpoints, after conversion."""

import os
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.models.cache import ensure, is_cached
from assistant.retrieval.encoders import (
    DIMENSIONS,
    embed,
    embed_tokens,
    read,
    read_closely,
    rerank,
    rerank_multilingual,
)
from support.rigs import spoken


def test_whisper_loads_in_faster_whisper_and_keeps_no_checkpoint():
    from faster_whisper import WhisperModel

    folder = ensure("tiny")
    segments, info = WhisperModel(str(folder)).transcribe(spoken("The weather is very nice today."), beam_size=1)
    assert "weather is very nice" in "".join(segment.text for segment in segments)
    assert info.language == "en"
    assert not list(folder.parent.glob("tiny*/**/*.safetensors"))


@pytest.mark.parametrize("translation", ["设置一个计时器", "Поставь таймер", "Régler un minuteur"])
def test_meaning_is_matched_across_languages(translation):
    timer, cat = embed(["set a timer", "the cat is black"]) @ embed([translation])[0]
    assert timer > cat + 0.3


@settings(max_examples=30)
@given(st.text(st.sampled_from("abcdeSTU 的天气，。'!?15%℃😀\n\0\ud800") | st.characters(max_codepoint=127)))
def test_a_vector_depends_on_neither_the_vocabulary_nor_the_batch(text):
    alone, beside_russian = embed([text])[0], embed(["привет " * 20, text])[1]
    assert alone @ beside_russian == pytest.approx(1, abs=0.005)


def test_empty_and_endless_input():
    assert embed([]).shape == (0, DIMENSIONS)
    assert rerank("anything", []).shape == (0,)
    assert np.isfinite(embed(["", "word " * 1_000_000])).all()
    assert np.isfinite(rerank("why " * 100_000, ["", "word " * 1_000_000])).all()


def test_the_reranker_tells_an_answer_from_a_mention():
    texts = ["Lisbon has fine museums.", "About half a million people live in Lisbon.", "Boil the rice."]
    mention, answer, unrelated = rerank("What is the population of Lisbon?", texts)
    assert answer > 0 > mention > unrelated


@pytest.mark.parametrize("name", ["tiny", "embedder", "reranker", "piper-en"])
def test_any_cut_file_is_noticed_in_a_model_from_the_first_release(name, tmp_path, monkeypatch):
    original = ensure(name)
    folder = shutil.copytree(original, tmp_path / "models" / original.name, ignore=shutil.ignore_patterns("SIZES"))
    monkeypatch.setenv("ASSISTANT_MODELS", str(folder.parent))
    for path in [each for each in folder.rglob("*.*") if each.name != "preprocessor_config.json"]:
        content = path.read_bytes()
        for length in (max(len(content) - 3, 0), len(content) // 2, 0):
            os.truncate(path, length)
            assert not is_cached(name), path
        path.write_bytes(content)
    assert is_cached(name)


def test_the_multilingual_reranker_tells_an_answer_from_a_mention():
    texts = ["里斯本有很好的博物馆。", "里斯本大约有五十万居民。", "Рис нужно варить."]
    mention, answer, unrelated = rerank_multilingual("里斯本有多少人口？", texts)
    assert answer > 0 > max(mention, unrelated)


@pytest.mark.parametrize("reader", [read, read_closely])
def test_the_reader_points_at_the_answer_or_at_nothing(reader):
    text = "Lisbon has fine museums. About half a million people live there."
    found, nothing = reader("How many people live in Lisbon?", [text, "Boil the rice."])
    assert found.margin(25, len(text)) > max(found.margin(0, 24), 0) and nothing.margin(0, 99) < 0


def test_a_token_is_nearest_to_its_counterpart_whatever_shares_its_batch():
    asked, told, empty = embed_tokens(["my car", "They sold the vehicle today", ""])
    assert told.offsets[(told.vectors @ asked.between(3, 6)[0]).argmax()] == len("They sold the ")
    assert np.allclose(asked.vectors, embed_tokens(["my car"])[0].vectors, atol=0.03) and not len(empty.vectors)

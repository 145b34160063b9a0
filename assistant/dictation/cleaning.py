"""Turns what the recogniser heard into what the speaker would have typed. When in doubt, the words stay."""

import re
from collections.abc import Mapping, Sequence

from assistant.config import Settings
from assistant.dictation.corrections import corrected
from assistant.dictation.rules import PAUSE, apply_rules, section
from assistant.dictation.spoken_edits import command_pattern
from assistant.locales import LANGUAGES, Language, language_of
from assistant.text import CJK, words

_WORD_CHARACTER = rf"[^\W{CJK}]"
_UNSPACED = re.compile(rf"[{CJK}\u3000-\u303f\uff00-\uffef\s]")
_SENTENCE_MARKS = ".!。！"


def clean(stretches: Sequence[str], settings: Settings, heard_language: str = "") -> str:
    """The text of speech with a pause between each stretch and the next.

    Speech in a language that has no rules is left as it is: German "um" is no filler.
    """
    has_rules = (not heard_language or heard_language in LANGUAGES) and not settings.dictation_verbatim
    text = ""
    for stretch in stretches:
        text += (PAUSE if has_rules and re.match(r"[\w,]", text[-1:]) else "") + spaced(text, stretch)
    if has_rules:
        text = _by_rules(text, language_of(text))
    return _with_own_words(text, settings.replacements, settings.snippets)


def warm() -> None:
    """Compiles the rules and loads what they use, which the first text would otherwise wait for."""
    for language in LANGUAGES:
        _by_rules(section(language, "warming").get("text", ""), language)


def spaced(before: str, text: str) -> str:
    """The text with the space that it needs after what was written before."""
    if not before or not text or _UNSPACED.match(before[-1]) or _UNSPACED.match(text):
        return text
    opens = before[-1] == "(" or before[-2:].strip() == '"'
    return text if opens or re.match(r"[,.?!;:)]+(?:\s|$)", text) else f" {text}"


def _by_rules(text: str, language: Language) -> str:
    text = apply_rules(apply_rules(text, language, "fillers"), language, "pauses").replace(PAUSE, "")
    text = corrected(apply_rules(text, language, "stutters"), language)
    for stage in ("punctuation", "addresses", "numbers", "spacing"):
        text = apply_rules(text, language, stage)
    return text.strip(" ")


def _with_own_words(text: str, replacements: Mapping[str, str], snippets: Mapping[str, str]) -> str:
    """A replacement holds anywhere. A snippet's name must be a sentence of its own, or follow "insert"."""
    rules = [
        (rf"(?:(?:^|(?<=[{_SENTENCE_MARKS}?？\n])|(?<=[.!?] )){_phrase(name)}(?:[{_SENTENCE_MARKS}]|(?=\n)|$)"
         rf"|(?<!{_WORD_CHARACTER}){command_pattern('snippet')}{_phrase(name)}(?:[{_SENTENCE_MARKS}]$)?)", snippet)
        for name, snippet in snippets.items() if words(name)
    ]  # fmt: skip
    longest_first = sorted(replacements.items(), key=lambda entry: -len(entry[0]))
    rules += [(_phrase(heard), wanted) for heard, wanted in longest_first if words(heard)]
    if not rules:
        return text

    def replace(match: re.Match[str]) -> str:
        assert match.lastindex
        wanted = rules[match.lastindex - 1][1]
        starts_sentence = match[0][0].isupper() and re.search(r"(?:^|[.?!] |\n)$", text[: match.start()][-2:])
        is_plain = match.lastindex > len(rules) - len(replacements) and re.fullmatch("[a-z' ]+", wanted)
        return wanted.capitalize() if starts_sentence and is_plain else wanted

    # In one pass, so that what one entry writes is never rewritten by another.
    return re.sub("|".join(f"({pattern})" for pattern, _ in rules), replace, text, flags=re.IGNORECASE)


def _phrase(said: str) -> str:
    """Matches these whole words, however the recogniser joined them."""
    pattern = "[ ,-]{0,2}".join(re.escape(word).replace("'", "['’]") for word in said.replace("’", "'").split())
    start = "" if _UNSPACED.match(said.strip()[0]) else f"(?<!{_WORD_CHARACTER})"
    return start + pattern + ("" if _UNSPACED.match(said.strip()[-1]) else f"(?!{_WORD_CHARACTER})")

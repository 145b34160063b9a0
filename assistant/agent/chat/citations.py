"""Which files and pages an answer names."""

import re
from pathlib import PurePath

from assistant.agent.chat.claims import says
from assistant.locales import pattern
from assistant.text import HAN, words

_FLAGS = re.ASCII | re.IGNORECASE
# Chinese has no spaces to say where a name starts, so only its ASCII end is taken.
_FILE = rf"(?:[\w.-]{{1,100}}|(?<=[{HAN}]))\.(?:md|txt|html?|pdf|docx|pptx|csv|xlsx|srt|vtt)(?![A-Za-z0-9])"
# Files that general knowledge speaks of.
_COMMON_FILE = r"(?:readme|requirements|changelog|license|index|robots|cmakelists)\."


def files_named(sentence: str) -> list[str]:
    return re.findall(_FILE, sentence, _FLAGS)


def files_cited(sentence: str) -> list[str]:
    """Only those that it gives as a source: "according to policy.docx"."""
    before, after = pattern("chat", "before_source"), pattern("chat", "after_source")
    cited = rf'{before}[`*"]*[\w~/{HAN}-]{{0,100}}?(?<![\w.-])(?!{_COMMON_FILE})({_FILE})|({_FILE})[`*"]*{after}'
    return [first or second for first, second in re.findall(cited, sentence, _FLAGS)]


def pages_named(text: str) -> set[str]:
    return {"".join(match.groups("")) for match in re.finditer(pattern("chat", "pages"), text, re.IGNORECASE)}


def sources_cited(answer: str, sources: list[str]) -> list[str]:
    """The sources whose file the answer names; only those whose heading or page it names too, if any."""
    text = answer.casefold()
    places = {source: source.casefold().partition(" # ") for source in sources}
    named = [source for source, (path, _, _) in places.items() if _names(text, PurePath(path))]
    return [source for source in named if places[source][2].rpartition(" > ")[2] in text] or named


def _names(answer: str, file: PurePath) -> bool:
    """By its name, or as people cite: "according to the staff handbook"."""
    title, said = (f" {' '.join(words(text))} " for text in (file.stem, answer))
    return file.name in answer or (title in said and (says("before_source", answer) or says("after_source", answer)))

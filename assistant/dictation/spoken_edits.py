"""Tells the few spoken commands of dictation from the text around them."""

import re
from typing import Literal

from assistant.text import CJK

Edit = Literal["scratch", "stop", "resume"]

_MARKS = r"\s,.!?;:，。！？；：、"
_CLAUSE_END = r"(?=\s*(?:[,.!?;:，。！？；：、]|$))"


def _not_after(*words: str) -> str:
    return "".join(rf"(?<!\b{word} )" for word in words)


# "A new line of shoes", "don't scratch that" and 更换行李 are text.
_NO_NOUN = _not_after("a", "the", "this", "that", "our", "your", "my", "their", "his", "her", "its", "each", "brand")
_NO_VERB = _not_after("to", "not", "don['’]t", "can['’]t", "never", "can", "will", "should", "i", "you", "we", "say")
# Small models hear "detation" and the like.
_DICTATION = r"d[ie][a-z]{0,2}tat(?:ions?|ing)"
_COMMANDS = {
    "paragraph": rf"{_NO_NOUN}\bnew paragraph\b(?! of\b)|另起一段|新段落{_CLAUSE_END}",
    "line": rf"{_NO_NOUN}\bnew[ -]?line\b(?! of\b)|另起一行"
    r"|(?<![更交转切替兑变动要不])换行(?![李业为程政驶情头动符车])",
    "scratch": rf"(?:{_NO_VERB}\bscratch that|(?:删掉|删除|撤销|撤回)(?:上一句|刚才那句|这句|那句)话?){_CLAUSE_END}",
    "stop": rf"(?:{_NO_VERB}\b(?:stop|end)(?: the)? {_DICTATION}(?:,? please)?"
    rf"|(?:停止|结束|退出)听写){_CLAUSE_END}",
    "resume": rf"(?:^(?:resume|continue|start) {_DICTATION}|^(?:继续|开始)听写){_CLAUSE_END}",
}
_ADDRESS = rf"(?:^(?:(?:hey|ok|okay|assistant|please|助手|请)[{_MARKS}]*){{1,3}})?"
_ANY_COMMAND = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _COMMANDS.items())
# The recogniser punctuates a command as if it were text.
_COMMAND = re.compile(f"{_ADDRESS}(?:{_ANY_COMMAND})[{_MARKS}]*", re.IGNORECASE)
_BREAKS = {"line": "\n", "paragraph": "\n\n"}
_UNSPACED = re.compile(rf"[{CJK}\u3000-\u303f\uff00-\uffef\s]")


def split_edits(said: str) -> list[tuple[str, Edit | None]]:
    """Each stretch of text, with its line breaks put in, and the command that follows it."""
    said = " ".join(said.split())
    stretches: list[tuple[str, Edit | None]] = []
    text, position = "", 0
    for command in _COMMAND.finditer(said):
        text += said[position : command.start()].rstrip(" ")
        position = command.end()
        if command.lastgroup in _BREAKS:
            text += _BREAKS[command.lastgroup]
        else:
            stretches.append((text, command.lastgroup))  # type: ignore[arg-type]
            text = ""
    text += said[position:]
    return [*stretches, (text, None)] if text else stretches


def spaced(before: str, text: str) -> str:
    """The text with the space that it needs after what was written before."""
    return text if not before or _UNSPACED.match(before[-1]) or _UNSPACED.match(text) else f" {text}"


def without_last_sentence(text: str) -> str:
    earlier = re.match(r".*(?:[.!?](?=\s)|[。！？\n])(?=.*\w)", text, re.DOTALL)
    return earlier[0] if earlier else ""

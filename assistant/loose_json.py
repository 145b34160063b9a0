"""JSON as people save and paste it: several values, comments, trailing commas, a Markdown fence."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assistant.errors import AssistantError

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|/\*(?s:.*?)(?:\*/|\Z)|(?://|#|```).*")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])")
_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")


def json_values(name: Path | str, text: str) -> Iterator[tuple[int, Any]]:
    """Each value with its first line. Nothing is repaired that would need a guess."""
    decoder = json.JSONDecoder(strict=False)
    line, counted, end, is_clean = 1, 0, 0, False
    while start := _NEXT_VALUE.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError) as error:
            if is_clean:
                line, cause = getattr(error, "lineno", line), getattr(error, "msg", "too deep or too long")
                raise AssistantError(f"{name}, line {line}: this is not JSON ({cause}). Correct it.") from None
            # Only now, because most files need none of it.
            text, end, is_clean = text[:counted] + _cleaned(text[counted:]), counted, True
        else:
            yield line, value


def _cleaned(text: str) -> str:
    """Every line keeps its number."""
    text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    return _TRAILING_COMMA.sub(r"\1", text)

"""Replaces keys and tokens of known formats in prompts, traces and logs. `credentials.py` deals with sentences."""

import os
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from assistant.config import Settings

REDACTED = "[redacted]"

_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(
    r"(?:^|[_-])(?:api_?key|token|secret|passw(?:or)?d|authorization)$|(?-i:_KEY)$", re.IGNORECASE
)
# Group 1, where there is one, is the lead-in that stays.
_PATTERNS = r"""(?x)
      -----BEGIN[A-Z\ ]{1,30}PRIVATE\ KEY-----(?s:.*?)(?:-----END[A-Z\ ]{1,30}-----|\Z)
    | (?<![A-Za-z0-9_-])(?: (?:sk|pk|rk|hf|gh[pousr]|github_pat|glpat|xox[abprs])[-_][A-Za-z0-9_-]{16,}
                          | AKIA[A-Z0-9]{16} | AIza[\w-]{30,} | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,} )
    | ( (?i:bearer)\ (?=[\w.~+/-]{16})
      | ://[^\s/:@]{1,64}:(?=[^\s/@]{1,256}@)
      | (?i:passw(?:or)?d|passcode|passphrase|api[\ _-]?key|secret|token)"?\ ?[:=]\ ?"?
      ) (?!\[redacted)(?:(?<=:)[^\s/@]+(?=@)|[!\#-~]*[!\#-+\-/-~])
"""


class Redactor:
    def __init__(self, settings: Settings, also: Callable[[str], str] = str) -> None:
        self._also = also
        from_environment = [
            value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
        ]
        # Local servers are given stand-in keys such as "ollama" or "x", which are ordinary words.
        keys = [key for key in (settings.llm_key, settings.llm_fallback_key) if len(key) >= _SHORTEST_SECRET]
        self._known = sorted({*keys, *from_environment}, key=len, reverse=True)

    def text(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, REDACTED)
        return self._also(self._pattern.sub(lambda match: (match[1] or "") + REDACTED, text))

    def value(self, value: Any) -> Any:
        """A copy of a JSON value."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {
                key: REDACTED if isinstance(each, str) and _SECRET_NAME.search(str(key)) else self.value(each)
                for key, each in value.items()
            }
        return [self.value(each) for each in value] if isinstance(value, list | tuple) else value

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(_PATTERNS)

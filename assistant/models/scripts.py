"""The scripts that the embedder's small vocabulary covers."""

import re

from assistant.text import HAN

_OTHER_LETTER = re.compile(rf"[^\W\d_A-Za-z{HAN}]")


def is_core(text: str) -> bool:
    """True if its only letters are unaccented Latin ones and Chinese characters."""
    return not _OTHER_LETTER.search(text)

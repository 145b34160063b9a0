"""Expected failures. Their message is one line for the user: the cause, then the remedy."""

import difflib
from collections.abc import Iterable

from assistant.locales import translated


class AssistantError(Exception):
    """Trying again will not help until something is put right."""

    def in_language(self, language: str) -> str:
        """Code that does not know which language is being spoken raises it with a `locales.Message`."""
        return str(translated(self.args[0], language) if len(self.args) == 1 else self)


class TemporaryError(AssistantError):
    """Trying again may help, as with a dropped connection."""


class CannotWrite(AssistantError):
    """The disk is full or read-only. What only reads should go on."""


def missing_extra(feature: str, extra: str) -> AssistantError:
    remedy = f"In a clone, run 'scripts/setup {extra}'; otherwise install again with '.[{extra}]'."
    return AssistantError(f"{feature} needs the extra [{extra}]. {remedy}")


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """A sentence naming the choice nearest to a mistyped one, with a leading space; empty if none is near."""
    nearest = difflib.get_close_matches(wrong, list(choices), n=1, cutoff=0.5)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""

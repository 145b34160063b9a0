"""The text models, as far as they can be had: offline, a search makes do with those that are on disk."""

import time
from collections.abc import Callable
from typing import TypeVar

from assistant.errors import AssistantError
from assistant.threads import Progress

_RETRY_SECONDS = 300

Output = TypeVar("Output")


class AvailableModels:
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        # For a model that could not be had: when to try again, and why.
        self._failures: dict[object, tuple[float, str]] = {}

    def run(self, model: Callable[..., Output], *inputs: object) -> Output | None:
        """`model` is a function of `encoders`. None if it cannot be had; it is then left alone for a while."""
        if model in self._failures and time.monotonic() < self._failures[model][0]:
            return None
        try:
            return model(*inputs, self.progress)
        except AssistantError as error:
            self._failures[model] = time.monotonic() + _RETRY_SECONDS, str(error)
            return None

    def why_not(self, model: object) -> str:
        return self._failures[model][1]

"""The failures of a chat request that sending it again can mend. `Model.ask` knows the remedy for each."""

from assistant.errors import AssistantError, TemporaryError


class ServerBusy(TemporaryError):
    """The server could not be reached, is limiting requests, or failed before it began to reply."""

    def __init__(self, message: str, wait_seconds: float | None = None) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class ContextOverflow(AssistantError):
    """The request is larger than the model takes. Some servers say so with an empty reply."""


class NoTools(AssistantError):
    """The model refuses a request that offers tools. The message is the server's reason."""


class NoPastCalls(AssistantError):
    """The model refuses its own earlier calls without the reasoning that led to them, which is never kept."""


class OptionsRefused(AssistantError):
    """The server may have refused the request for these optional fields."""

    def __init__(self, message: str, options: list[str]) -> None:
        super().__init__(message)
        self.options = options


class ReplyRejected(AssistantError):
    """The reply failed the caller's review, which has put a correction into the prompt."""

"""The chat model: its endpoint, its fallback, what has been learnt of each, and when a request is sent again."""

import asyncio
import importlib
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from assistant.agent.chat.endpoints import USUAL_CONTEXT_TOKENS, Endpoint, context_size, find_endpoints
from assistant.agent.chat.failures import (
    ContextOverflow,
    NoPastCalls,
    NoTools,
    OptionsRefused,
    ReplyRejected,
    ServerBusy,
)
from assistant.agent.chat.reply import ChatReply, OnText
from assistant.agent.redaction import Redactor
from assistant.agent.turn import TooEarly, Turn
from assistant.agent.withholding import Withholding
from assistant.config import Settings
from assistant.errors import AssistantError, TemporaryError
from assistant.events import ChatModel, Emit, Notice
from assistant.locales import DEFAULT, Message
from assistant.text import count_tokens
from assistant.threads import Progress, in_thread

if TYPE_CHECKING:
    from assistant.agent.chat.client import ChatClient

Json = dict[str, Any]

# How often a request goes to the same endpoint again after each kind of failure. After any other, it does not.
_RETRIES = {ServerBusy: 2, ContextOverflow: 2, OptionsRefused: 2, NoTools: 1, NoPastCalls: 1, ReplyRejected: 1}
_FIRST_WAIT_SECONDS = 0.4
_SMALLEST_BUDGET_TOKENS = 512
# Models whose chat template opens the reasoning itself, so that it looks like an answer until "</think>" comes.
_REASONS_UNMARKED = re.compile(r"\br1\b|qwq|thinking", re.I)


@dataclass
class Abilities:
    """What an endpoint has said of itself, and what its replies and refusals have shown."""

    # The optional fields of a request that it has not refused.
    options: Json
    marks_reasoning: bool
    calls_tools: bool = True
    takes_past_calls: bool = True
    # Zero if the server does not say.
    context_tokens: int = 0
    context_is_final: bool = False


@dataclass
class ChatRequest:
    # Returns the messages and the tools, within a budget of tokens.
    build: Callable[[int, Abilities], tuple[list[Json], list[Json]]]
    # Is given the reply each time that its text grows.
    on_text: OnText = lambda _: None
    # The turn that asks. Its fuse may not have fired yet, and its run keeps what each reply cost.
    turn: Turn | None = None
    # False asks once more. The second reply is returned whatever this says of it.
    review: Callable[[ChatReply], bool] = bool
    # How much of the budget is used. Each overflow halves it.
    share: float = 1.0

    def require_fired(self) -> None:
        """Called before anything leaves the machine or is told that cannot be taken back."""
        if self.turn and not self.turn.has_fired:
            raise TooEarly


class Model:
    def __init__(self, settings: Settings, emit: Emit, redactor: Redactor, progress: Progress) -> None:
        self._settings = settings
        self._emit = emit
        self._redactor = redactor
        # Further than any one result or earlier answer in a prompt goes.
        self.withholding = Withholding(redactor, settings.home, reach_characters=2 * settings.context_tokens)
        self._progress = progress
        self._endpoints: list[Endpoint] = []
        self._clients: dict[Endpoint, ChatClient] = {}
        self._abilities: dict[Endpoint, Abilities] = {}
        self._announced: ChatModel | None = None
        # The endpoint that answered last, or is expected to answer next.
        self.used: Endpoint | None = None

    async def endpoints(self) -> list[Endpoint]:
        """Looks again while there is none, so that a server started later is found."""
        if not self._endpoints:
            self._endpoints = await find_endpoints(self._settings, self._progress)
        return self._endpoints

    async def install_embedded(self) -> None:
        """Installs, downloads and selects the model that runs inside the assistant, and uses it from now on."""
        from assistant.agent.chat.installing import install

        self._settings = await in_thread(install, self._settings, self._progress)
        self._endpoints = []
        self.announce((await self.endpoints())[0])

    def announce(self, endpoint: Endpoint | None) -> None:
        self.used = endpoint
        event = ChatModel(endpoint.name, endpoint.remote) if endpoint else ChatModel("", False)
        if event != self._announced:
            self._announced = event
            self._emit(event)

    async def warm(self) -> None:
        await in_thread(importlib.import_module, "assistant.agent.chat.client")

    async def ask(self, request: ChatRequest) -> ChatReply:
        """The one place that sends a request again: to the same endpoint after a remedy, or else to the fallback."""
        if not (endpoints := list(await self.endpoints())):
            raise AssistantError(Message("chat.none"))
        failures: Counter[type] = Counter()
        while True:
            try:
                reply = await self._send(endpoints[0], request)
                if failures[ReplyRejected] or request.review(reply):
                    return reply
                raise ReplyRejected
            except AssistantError as failure:
                failures[kind := type(failure)] += 1
                if failures[kind] <= _RETRIES.get(kind, 0) and await self._remedy(failure, endpoints[0], request):
                    continue
                if isinstance(failure, ContextOverflow):
                    raise
                # The server may come back as another, so all that was learnt of it is learnt anew.
                self._abilities.pop(endpoints.pop(0), None)
                if isinstance(failure, TemporaryError):
                    self._endpoints = []
                if not endpoints:
                    raise
                self._tell(request, "chat.trying_fallback", error=failure.args[0])
                failures.clear()

    async def complete(self, prompt: str, exact: bool = False) -> str:
        """The reply to a skill's prompt, which is sent whole or not at all.

        An `exact` reply will replace the user's text, so nothing may be redacted from the prompt or cut off the reply.
        """
        if count_tokens(prompt) > self._settings.context_tokens:
            raise ContextOverflow(Message("chat.too_long"))
        if await in_thread(self.withholding.holds, prompt) or (exact and self._redactor.text(prompt) != prompt):
            raise AssistantError(Message("chat.prompt_withheld"))

        def build(budget_tokens: int, _: Abilities) -> tuple[list[Json], list[Json]]:
            if count_tokens(prompt) > budget_tokens:
                raise ContextOverflow(Message("chat.too_long"))
            return [{"role": "user", "content": self._redactor.text(prompt)}], []

        reply = await self.ask(ChatRequest(build))
        if exact and reply.was_stopped:
            raise AssistantError(Message("dictation.cut_off"))
        return reply.text.strip()

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    async def _remedy(self, failure: AssistantError, endpoint: Endpoint, request: ChatRequest) -> bool:
        """Changes what made the request fail. False if that cannot be done."""
        abilities = self._abilities_of(endpoint)
        match failure:
            case ServerBusy(wait_seconds=seconds):
                if seconds and seconds > self._settings.llm_timeout_seconds / _RETRIES[ServerBusy]:
                    return False
                await asyncio.sleep(_FIRST_WAIT_SECONDS if seconds is None else seconds)
            case ContextOverflow():
                request.share /= 2
            case OptionsRefused(options=refused):
                abilities.options = {name: each for name, each in abilities.options.items() if name not in refused}
            case NoPastCalls():
                abilities.takes_past_calls = False
            case NoTools():
                self._tell(request, "chat.no_tools", model=endpoint.name, detail=failure)
                abilities.calls_tools = abilities.takes_past_calls = False
        return True

    async def _send(self, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
        if endpoint.remote:
            request.require_fired()
        client, abilities = await self._client_for(endpoint), self._abilities_of(endpoint)
        budget = max(_SMALLEST_BUDGET_TOKENS, int(await self._context_tokens(endpoint) * request.share))

        def on_text(reply: ChatReply) -> None:
            if abilities.marks_reasoning or reply.has_reasoned:
                request.on_text(reply)

        started = time.monotonic()
        reply = await client.complete(*request.build(budget, abilities), abilities.options, on_text)
        if request.turn:
            cost = {"model": endpoint.model, "seconds": round(time.monotonic() - started, 3)}
            request.turn.run.requests.append(cost | reply.tokens)
        if "</think>" in reply.content and "<think>" not in reply.content:
            abilities.marks_reasoning = False
        if request.turn and not request.turn.has_fired:
            request.turn.emit(ChatModel(endpoint.name, endpoint.remote))
        else:
            self.announce(endpoint)
        if not (reply.calls or reply.text.strip()):
            raise ContextOverflow(Message("chat.empty"))
        return reply

    async def _context_tokens(self, endpoint: Endpoint) -> int:
        """The setting, or the server's context size if that is smaller: some drop what does not fit in silence."""
        abilities, wanted = self._abilities_of(endpoint), self._settings.context_tokens
        if not abilities.context_is_final and not (endpoint.remote and wanted <= USUAL_CONTEXT_TOKENS):
            abilities.context_tokens, abilities.context_is_final = await context_size(endpoint)
        return min(wanted, abilities.context_tokens or wanted)

    def _abilities_of(self, endpoint: Endpoint) -> Abilities:
        if endpoint not in self._abilities:
            # Without these, Ollama samples at 1.0 and thinks before each answer, and OpenAI's models refuse tools.
            options: Json = {"temperature": self._settings.llm_temperature}
            if self._settings.llm_reasoning != "default":
                options["reasoning_effort"] = self._settings.llm_reasoning
            self._abilities[endpoint] = Abilities(options, not _REASONS_UNMARKED.search(endpoint.model))
        return self._abilities[endpoint]

    async def _client_for(self, endpoint: Endpoint) -> "ChatClient":
        if endpoint not in self._clients:
            await self.warm()
            from assistant.agent.chat.client import ChatClient

            client = ChatClient(endpoint, self._settings.llm_timeout_seconds, self._redactor)
            self._clients.setdefault(endpoint, client)
        return self._clients[endpoint]

    def _tell(self, request: ChatRequest, key: str, **values: Any) -> None:
        request.require_fired()
        self._emit(Notice(Message(key, **values).in_language(request.turn.run.language if request.turn else DEFAULT)))

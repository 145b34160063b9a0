"""One MCP server: its connection, kept up in a task of its own, and its tools."""

import asyncio
import contextlib
import json
import logging
import os
import re
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
import jsonschema
import referencing
from mcp import (
    Client,
    ConnectionClosedError,
    MCPError,
    SessionNotFoundError,
    StdioServerParameters,
    stdio_client,
    types,
)
from mcp.client import stdio
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from assistant.errors import AssistantError, TemporaryError
from assistant.network import is_loopback
from assistant.tools.definition import Result, Tool
from assistant.tools.registry import Registry

MAX_RESULT_CHARACTERS = 100_000
_RETRY_SECONDS = 60

# Its failures reach the user as one line; without a handler, Python would print its tracebacks over the screen.
logging.getLogger("mcp").addHandler(logging.NullHandler())
# A server that ignores the end of its input gets SIGTERM after this. The SDK's 2 s would hold up every Ctrl-C.
stdio.PROCESS_TERMINATION_TIMEOUT = 0.3


class Entry(BaseModel, coerce_numbers_to_str=True):
    """Keys that only other programs know, their lists of approved tools among them, are ignored."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str = ""
    url: str = Field("", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    type: str = ""
    trust: bool | list[str] = False
    disabled: bool = False
    timeout_seconds: float = Field(30, gt=0)


def parse_entry(name: str, written: Any) -> Entry:
    try:
        entry = Entry.model_validate(written)
    except ValidationError as error:
        problem = f"{'.'.join(map(str, error.errors()[0]['loc']))}: {error.errors()[0]['msg']}".lstrip(": ")
        raise AssistantError(f"The MCP server '{name}' is set up wrongly: {problem}. Correct its entry.") from None
    if bool(entry.command) == bool(entry.url):
        raise AssistantError(f"The MCP server '{name}' needs either a 'command' or a 'url'. Correct its entry.")
    return entry


class Server:
    def __init__(self, name: str, entry: Entry, home: Path) -> None:
        self._name = name
        self._entry = entry
        self._home = home
        self._client: Client | None = None
        self._problem = ""
        self._reconnect = asyncio.Event()
        # Set while no attempt to connect is under way.
        self.settled = asyncio.Event()

    async def run(self, registry: Registry, report: Callable[[str], None]) -> None:
        """A lost server is connected again at its next call; one that has never answered, once a minute."""
        while True:
            with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
                try:
                    await self._stay_connected(registry, report, log)
                except Exception as error:
                    first, self._problem = not self._problem, self._explain(error, log)
                    if first:
                        report(self._problem)
                    self.settled.set()
            with anyio.move_on_after(None if self._name in registry.origins.values() else _RETRY_SECONDS):
                await self._reconnect.wait()

    async def _stay_connected(self, registry: Registry, report: Callable[[str], None], log: TextIO) -> None:
        self._reconnect.clear()
        try:
            with anyio.fail_after(self._entry.timeout_seconds) as limit:
                async with self._open(log) as client:
                    await self._add_tools(client, registry, report)
                    limit.deadline = float("inf")
                    self._client, self._problem = client, ""
                    self.settled.set()
                    await self._reconnect.wait()
        finally:
            self._client = None

    @contextlib.asynccontextmanager
    async def _open(self, log: TextIO) -> AsyncIterator[Client]:
        entry = self._entry
        async with contextlib.AsyncExitStack() as stack:
            if entry.command:
                transport = stdio_client(self._launch_parameters(), errlog=log)
            elif entry.type == "sse" or (not entry.type and entry.url.endswith("/sse")):
                transport = sse_client(entry.url, httpx_client_factory=self._http_client)
            else:
                http = await stack.enter_async_context(self._http_client())
                transport = streamable_http_client(entry.url, http_client=http)
            yield await stack.enter_async_context(Client(transport))

    def _http_client(self, *_: Any, **__: Any) -> httpx2.AsyncClient:
        """Unlike the SDK's own, it does not drop a server that has been quiet for five minutes."""
        use_proxy = not is_loopback(self._entry.url)
        return httpx2.AsyncClient(headers=_expanded(self._entry.headers), timeout=None, trust_env=use_proxy)

    def _launch_parameters(self) -> StdioServerParameters:
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return StdioServerParameters(
            command=os.path.expanduser(self._entry.command),  # noqa: PTH111 - a Path would drop a leading "./".
            args=self._entry.args,
            env=_expanded(self._entry.env),
            # Not the current directory, from which `python -m` and `npx` would load code.
            cwd=self._home / Path(self._entry.cwd).expanduser(),
        )

    async def _add_tools(self, client: Client, registry: Registry, report: Callable[[str], None]) -> None:
        page = await client.list_tools()
        offered = list(page.tools)
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            offered += page.tools
        for tool in map(self._as_tool, offered):
            if (origin := registry.holder_of(tool.name)) is None:
                registry.add(tool, self._name)
            elif origin != self._name:
                report(f"The MCP tool '{tool.name}' has a name that is taken ({origin}). Rename its server.")

    def _as_tool(self, offered: types.Tool) -> Tool:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{self._name}_{offered.name}")[:64]
        trust = self._entry.trust
        trusted = trust if isinstance(trust, bool) else offered.name in trust or name in trust
        schema = {"type": "object", "properties": {}} | offered.input_schema

        def checked(**args: Any) -> dict[str, Any]:
            # An empty registry of schemas, or a "$ref" in a server's schema would be fetched from the network.
            validator = jsonschema.validators.validator_for(schema)(schema, registry=referencing.Registry())
            # Models often send null for an argument that they mean to leave out.
            given = args if validator.is_valid(args) else {key: each for key, each in args.items() if each is not None}
            if error := jsonschema.exceptions.best_match(validator.iter_errors(given)):
                raise AssistantError(f"Bad arguments for {name}: {error.json_path}: {error.message}.")
            return given

        async def call(**args: Any) -> Result:
            return await self._call(offered.name, args)

        # A server's word that a tool only reads counts only if the user trusts it.
        reads = trusted and offered.annotations is not None and offered.annotations.read_only_hint
        return Tool(
            call,
            name=name,
            description=offered.description or offered.name,
            effect="read" if reads else "change",
            approval=not trusted,
            timeout_seconds=self._entry.timeout_seconds,
            outside_text=True,
            prepare=checked,
            json_schema=schema,
        )

    async def _call(self, tool: str, args: dict[str, Any]) -> Result:
        if self._client is None and self.settled.is_set():
            self._connect_again()
        await self.settled.wait()
        if self._client is None:
            raise TemporaryError(self._problem)
        try:
            reply = await self._client.call_tool(tool, args)
        except (ConnectionClosedError, SessionNotFoundError):
            self._connect_again()
            raise TemporaryError(f"The MCP server '{self._name}' went away before it answered. Try again.") from None
        except MCPError as error:
            raise AssistantError(f"The MCP server '{self._name}' refused: {error}") from None
        text = _text_of(reply)
        if reply.is_error:
            raise AssistantError(f"The MCP server '{self._name}' reports: {text}")
        return Result(text[:MAX_RESULT_CHARACTERS] or "Done.", partial=len(text) > MAX_RESULT_CHARACTERS)

    def _connect_again(self) -> None:
        self.settled.clear()
        self._reconnect.set()

    def _explain(self, error: BaseException, log: TextIO) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        log.seek(0)
        last_words = log.read().strip().rpartition("\n")[2][:200]
        if isinstance(error, TimeoutError):
            cause = f"it gave no answer in {self._entry.timeout_seconds:g} s"
        else:
            cause = (last_words or str(error) or type(error).__name__).partition("\n")[0].rstrip(".")
        remedy = f"Check its entry, or run 'assistant tools disable {self._name}'."
        return f"The MCP server '{self._name}' is not available: {cause}. {remedy}"


def _expanded(values: dict[str, str]) -> dict[str, str]:
    """With ${NAME}, a secret can stay in the environment."""
    return {key: os.path.expandvars(value) for key, value in values.items()}


def _text_of(reply: types.CallToolResult) -> str:
    parts = [
        getattr(getattr(part, "resource", part), "text", None) or f"[{getattr(part, 'uri', part.type)}]"
        for part in reply.content
    ]
    if not parts and reply.structured_content is not None:
        return json.dumps(reply.structured_content, ensure_ascii=False)
    return "\n".join(parts)

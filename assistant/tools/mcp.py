"""The MCP servers that the user has named. The SDK is slow to import, so only `mcp_server` touches it."""

import asyncio
import importlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from assistant.config import Settings
from assistant.errors import AssistantError, missing_extra
from assistant.loose_json import json_values
from assistant.threads import Tasks, in_thread
from assistant.tools.registry import Registry

SERVERS_FILE = "mcp.json"
_WAIT_SECONDS = 10


class McpTools:
    """Connects to the servers in the background, when their tools are first wanted."""

    def __init__(self, settings: Settings, registry: Registry, report: Callable[[str], None]) -> None:
        self._settings = settings
        self._registry = registry
        self._report = report
        self._tasks = Tasks(report)
        self._ready: asyncio.Event | None = None
        self._wait_seconds = _WAIT_SECONDS

    async def connect(self, *, patient: bool = False) -> None:
        """Returns once their tools are there or, unless `patient`, are not worth waiting for."""
        if not has_mcp_servers(self._settings):
            return
        if not self._ready:
            self._ready = asyncio.Event()
            self._tasks.start(serve_mcp_tools(self._settings, self._registry, self._report, self._ready))
        with suppress(TimeoutError):
            async with asyncio.timeout(None if patient else self._wait_seconds):
                await self._ready.wait()
        # A server that was too slow once is not waited for again.
        self._wait_seconds = 0

    async def connect_for(self, tool: str) -> None:
        if may_be_mcp_tool(tool, self._settings, self._registry):
            await self.connect(patient=True)

    async def close(self) -> None:
        await self._tasks.cancel()


def has_mcp_servers(settings: Settings) -> bool:
    return bool(settings.mcp_servers) or (settings.home / SERVERS_FILE).exists()


def may_be_mcp_tool(name: str, settings: Settings, registry: Registry) -> bool:
    """One that is not known yet may be. So may `web_search`, if a server is called "web"."""
    if registry.holder_of(name) or not has_mcp_servers(settings):
        return False
    with suppress(AssistantError):  # Connecting reports it.
        if name in registry.origins:
            return any(name.startswith(f"{server}_") for server in named_servers(settings))
    return name not in registry.origins


def named_servers(settings: Settings) -> dict[str, Any]:
    """Each server's entry as the user wrote it, in mcp.json or in the settings."""
    from assistant.documents.files import read_text

    path = settings.home / SERVERS_FILE
    try:
        text = read_text(path) if path.exists() else ""
        documents = [*(document for _, document in json_values(path, text)), settings.mcp_servers]
        return {name: entry for document in documents for name, entry in _unwrapped(document).items()}
    except (OSError, ValueError) as error:
        raise AssistantError(f"Cannot read the MCP servers in {path}: {error}. Correct the file.") from None


async def serve_mcp_tools(
    settings: Settings, registry: Registry, report: Callable[[str], None], ready: asyncio.Event
) -> None:
    """Adds each server's tools as it connects, and sets `ready` once all have connected or failed."""
    try:
        entries = {
            name: entry for name, entry in named_servers(settings).items() if name not in settings.disabled_tools
        }
        # In a thread, so that the loop goes on with offline commands meanwhile.
        await in_thread(importlib.import_module, "assistant.tools.mcp_server")
    except (AssistantError, ImportError) as error:
        report(str(missing_extra("An MCP server", "mcp") if isinstance(error, ImportError) else error))
        ready.set()
        return
    from assistant.tools.mcp_server import Server, parse_entry

    servers = []
    for name, written in entries.items():
        try:
            if not (entry := parse_entry(name, written)).disabled:
                servers.append(Server(name, entry, settings.home))
        except AssistantError as error:
            report(str(error))
    async with asyncio.TaskGroup() as group:
        for server in servers:
            group.create_task(server.run(registry, report))
        for server in servers:
            await server.settled.wait()
        ready.set()


def _unwrapped(document: Any) -> dict[str, Any]:
    """Most programs keep their servers under "mcpServers"; VS Code keeps them under "servers"."""
    servers = document.get("mcpServers", document.get("servers", document)) if isinstance(document, dict) else None
    if not isinstance(servers, dict):
        raise ValueError('it should be {"mcpServers": {"NAME": {"command": ...}}}')
    return servers

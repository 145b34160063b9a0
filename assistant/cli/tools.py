"""assistant tools: list, show, run, switch and create tools."""

import argparse
import asyncio
import json
import textwrap
from typing import Any

from assistant.cli.options import json_object
from assistant.cli.output import note, show, show_json, warn
from assistant.config import Settings, load_settings
from assistant.tools.definition import Tool
from assistant.tools.loading import find_packs, load_registry, user_folder
from assistant.tools.managing import create, switch
from assistant.tools.mcp import may_be_mcp_tool, serve_mcp_tools
from assistant.tools.registry import Registry

_ACTIONS = {
    "list": "list the tools, and what is switched off",
    "show": "show a tool's arguments and options",
    "run": "run a tool as a checked, traced step",
    "enable": "switch on a tool, a pack or an MCP server",
    "disable": "switch off a tool, a pack or an MCP server",
    "new": "write a working tool to edit",
}
_OPTIONS = ("effect", "approval", "requires", "timeout_seconds", "background", "outside_text", "phrases")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action="list", json=False)
    actions = parser.add_subparsers(dest="action")
    for name, summary in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=summary)
        if name != "list":
            action.add_argument("name", metavar="NAME")
        if name == "run":
            action.add_argument("--args", default="{}", metavar="JSON", help="its arguments, as a JSON object")
        if name in ("list", "show", "run"):
            action.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    settings = load_settings()
    match args.action:
        case "run":
            return asyncio.run(_run(settings, args.name, json_object(args.args), args.json))
        case "show":
            _show(_registry(settings, args.name), args.name, args.json)
        case "enable" | "disable":
            switch(settings, args.name, on=args.action == "enable")
            show(f"{args.name} is {args.action}d. An assistant that is running notices at its next start.")
        case "new":
            show(str(create(settings, args.name)))
            note(f'Edit that file. It already works: assistant ask "{args.name.replace("_", " ")} hello"')
        case _:
            _list(settings, _registry(settings), args.json)
    return 0


async def _run(settings: Settings, name: str, arguments: dict[str, Any], as_json: bool) -> int:
    from assistant.cli.session import finish, session

    async with session(settings, as_json) as (assistant, printer):
        assistant.run_tool(name, arguments)
        return await finish(assistant, printer)


def _registry(settings: Settings, wanted: str = "") -> Registry:
    """With the MCP servers' tools, unless the one that is wanted is there without them."""
    registry = load_registry(settings, warn)

    async def connect() -> None:
        ready = asyncio.Event()
        async with asyncio.TaskGroup() as group:
            serving = group.create_task(serve_mcp_tools(settings, registry, warn, ready))
            await ready.wait()
            serving.cancel()

    if may_be_mcp_tool(wanted, settings, registry):
        asyncio.run(connect())
    return registry


def _list(settings: Settings, registry: Registry, as_json: bool) -> None:
    if as_json:
        show_json([_facts(registry, tool) for tool in registry])
        return
    width = max((len(tool.name) for tool in registry), default=0)
    for origin in dict.fromkeys(registry.origins[tool.name] for tool in registry):
        show(origin)
        for tool in (each for each in registry if registry.origins[each.name] == origin):
            kind = "approval" if tool.approval else tool.effect
            show(f"  {tool.name:{width}}  {kind:8}  {textwrap.shorten(tool.description, 80, placeholder='…')}")
        show("")
    packs = [pack.name for pack in find_packs(settings).values() if not pack.is_on(settings)]
    if off := dict.fromkeys([*packs, *settings.disabled_tools]):
        show(f"Off: {', '.join(off)}. 'assistant tools enable NAME' switches one on.")
    show(f"Your own tools go in {user_folder(settings)}.")


def _show(registry: Registry, name: str, as_json: bool) -> None:
    facts = _facts(registry, registry[name])
    if as_json:
        show_json(facts)
        return
    show(f"{name} ({facts['origin']}): {facts['description']}")
    for option in filter(facts.get, _OPTIONS):
        show(f"{option}: {json.dumps(facts[option], ensure_ascii=False)}")
    show("arguments:" if facts["schema"].get("properties") else "arguments: none")
    for argument, schema in facts["schema"].get("properties", {}).items():
        need = "required" if argument in facts["schema"].get("required", ()) else "optional"
        show(f"  {argument} ({need}): {json.dumps(schema, ensure_ascii=False)}")


def _facts(registry: Registry, tool: Tool) -> dict[str, Any]:
    identity = {"name": tool.name, "origin": registry.origins[tool.name], "description": tool.description}
    return identity | {option: getattr(tool, option) for option in _OPTIONS} | {"schema": tool.schema}

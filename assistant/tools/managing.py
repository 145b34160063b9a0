"""Switching tools and packs on and off, and starting a new one."""

import keyword
import re
from pathlib import Path

from assistant.config import Settings, load_settings, save_setting
from assistant.errors import AssistantError, suggestion
from assistant.tools.loading import find_packs, load_registry, user_folder
from assistant.tools.mcp import named_servers

_TEMPLATE = '''from assistant import tool


# The effect is "read" if it changes nothing, "undoable" if a mistake costs little, and otherwise "change".
# Add approval=True to be asked before each run.
@tool(effect="read", phrases=["{spoken} {{text}}"])
def {name}(text: str) -> str:
    """Say here what it does: a chat model chooses tools by this sentence."""
    return f"You said: {{text}}"
'''


def switch(settings: Settings, name: str, *, on: bool) -> None:
    """`name` is that of a tool, a pack or an MCP server."""
    packs = find_packs(settings)
    if name not in packs and name not in settings.disabled_tools + settings.enabled_packs:
        _require_tool_or_server(settings, name, list(packs))
    bundled = name in packs and packs[name].kind == "bundled"
    stale = name not in packs and name in settings.enabled_packs
    for key, listed in (("enabled_packs", on and bundled), ("disabled_tools", not (on or bundled or stale))):
        names = getattr(settings, key)
        if (name in names) != listed:
            save_setting(settings.home, key, [*names, name] if listed else [each for each in names if each != name])
            if (name in getattr(load_settings(), key)) != listed:
                raise AssistantError(f"ASSISTANT_{key.upper()} overrides the saved setting. Unset that variable.")


def create(settings: Settings, name: str) -> Path:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name) or keyword.iskeyword(name) or name == "tool":
        raise AssistantError(f"'{name}' cannot name a tool. Use lower-case letters, digits and '_', as in 'roll_dice'.")
    if name in find_packs(settings) or load_registry(settings, lambda _: None).holder_of(name):
        raise AssistantError(f"There already is a tool or pack '{name}'. Choose another name.")
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    user_folder(settings).mkdir(exist_ok=True)
    path = user_folder(settings) / f"{name}.py"
    path.write_text(_TEMPLATE.format(name=name, spoken=name.replace("_", " ")), encoding="utf-8")
    return path


def _require_tool_or_server(settings: Settings, name: str, packs: list[str]) -> None:
    tools = load_registry(settings, lambda _: None).origins
    if name in tools:
        return
    servers = named_servers(settings)
    # A server's tools start with its name, so one can be switched without connecting.
    if not any(name == server or name.startswith(f"{server}_") for server in servers):
        hint = suggestion(name, [*packs, *tools, *servers]) or " 'assistant tools list' shows them."
        raise AssistantError(f"There is no tool, pack or MCP server '{name}'.{hint}")

"""A run with all that a person needs to take it over, less what identifies the user."""

import json
import platform
import re
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from assistant.agent.redaction import REDACTED, Redactor
from assistant.config import Settings
from assistant.store.runs import Run
from assistant.tools.registry import Registry

_SETTINGS = (
    "mode",
    "llm_model",
    "context_tokens",
    "max_steps",
    "tool_timeout_seconds",
    "enabled_packs",
    "disabled_tools",
)
_CONTACT = re.compile(
    r"[\w.+-]{1,64}@[\w-]+\.[\w.]*\w|\+\d[\d ()-]{7,20}\d|(?<![\d.])(?:1[3-9]\d{9}|\(?\d{3}\)?[ -]\d{3}-\d{4})(?!\d)"
)


def bundle_of(run: Run, history: list[Run], settings: Settings, registry: Registry) -> dict[str, Any]:
    """It is also a case for `assistant eval`, which replays the request and compares the first calls."""
    content = {
        "text": run.text,
        "calls": [{"tool": step.tool, "args": step.args} for step in run.steps if step.round == 0 and not step.parent],
        "history": [{"text": each.text, "answer": each.answer} for each in history if each.addressed],
        "run": asdict(run) | {"memories": [REDACTED for _ in run.memories]},
        "tools": {step.tool: tool.schema for step in run.steps if (tool := registry.get(step.tool))},
        "settings": {name: getattr(settings, name) for name in _SETTINGS},
        "versions": {
            "assistant": version("fuse-assistant"),
            "python": platform.python_version(),
            "system": platform.system(),
        },
    }
    home = str(Path.home())
    redactor = Redactor(
        settings, also=lambda text: _CONTACT.sub(REDACTED, text).replace(home, "~") if len(home) > 1 else text
    )
    return dict(redactor.value(json.loads(json.dumps(content, default=str))))

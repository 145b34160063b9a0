"""A run with all that a person needs to take it over, less what identifies the user."""

import json
import platform
import re
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from assistant.agent.conversation import shareable
from assistant.agent.credentials import WITHHELD
from assistant.agent.redaction import REDACTED, Redactor
from assistant.agent.withholding import Withholding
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
    withholding = Withholding(Redactor(settings), settings.home)
    withheld = withholding.turns([*history, run])
    history = [each for each in shareable(history) if each.trace_id not in withheld]
    run = replace(run, memories=[REDACTED for _ in run.memories])
    if run.trace_id in withheld or any(map(withholding.result, run.steps)):
        run = _outline(run)
    else:
        run.steps = [replace(step, args=withholding.arguments(step)) for step in run.steps]
    content = {
        "text": run.text,
        "calls": [{"tool": step.tool, "args": step.args} for step in run.steps if step.round == 0 and not step.parent],
        "history": [{"text": each.text, "answer": each.answer} for each in history],
        "run": run.as_json(),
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


def _outline(run: Run) -> Run:
    """Which tools ran and how they ended, without any text: a credential may have passed from one step to the next."""
    steps = [
        replace(step, args=dict.fromkeys(step.args, WITHHELD), result=WITHHELD, data=None, sources=[])
        for step in run.steps
    ]
    return replace(run, text=WITHHELD, answer=WITHHELD, steps=steps)

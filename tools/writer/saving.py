"""The one way that a document reaches the disk, and so the place where its sections are enforced."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from assistant import AssistantError, Context, tool
from assistant.tools.kit import pack_settings, save_new

# Each kind's required sections in order, with their English and Chinese headings.
SECTIONS = {
    "minutes": {"summary": ("Summary", "摘要"), "decisions": ("Decisions", "决定"), "actions": ("Actions", "待办事项")},
    "requirements": {
        "problem": ("Problem", "问题"),
        "users": ("Users", "目标用户"),
        "features": ("Requirements", "功能需求"),
        "success": ("Measures of success", "成功指标"),
        "out_of_scope": ("Out of scope", "不做的范围"),
    },
}
_PLACEHOLDER = re.compile(
    r"[\W_]*(tbd|tbc|todo|n/?a|null|unknown|to be (decided|determined)|not (yet )?(stated|specified|mentioned|provided)"
    r"|待定|未知|未提及|未说明)?[\W_]*",
    re.I,
)


@dataclass(frozen=True)
class WriterSettings:
    """The table [packs.writer]."""

    folder: Path = Path("writing")


def folder_of(context: Context) -> Path:
    return pack_settings(context, "writer", WriterSettings).folder


def is_blank(text: str) -> bool:
    return not any(map(str.isalnum, text)) or bool(_PLACEHOLDER.fullmatch(text))


def inline(text: str) -> str:
    """Text that stays text on one line of Markdown: it starts no heading or cell, and loads no image."""
    return re.sub(r"[\\|<\[#`*]", r"\\\g<0>", " ".join(text.split()))


@tool(internal=True)
def writing_save(
    context: Context, kind: Literal["minutes", "requirements"], title: str, sections: dict[str, str]
) -> str:
    """Save a document that has every required section, and give its path."""
    if lacking := [name for name in SECTIONS[kind] if is_blank(sections.get(name, ""))]:
        raise AssistantError(f"Nothing was saved, because these sections are empty: {', '.join(lacking)}.")
    body = "".join(f"\n## {context.say(*heading)}\n\n{sections[name]}\n" for name, heading in SECTIONS[kind].items())
    return str(save_new(folder_of(context), f"{context.now().date()} {title}", ".md", f"# {inline(title)}\n{body}"))

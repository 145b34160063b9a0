import pytest

PACK = '''
import asyncio
from pathlib import Path

from assistant import AssistantError, Context, Result, tool

HOME = Path(__file__).parent.parent


async def released():
    while not (HOME / "release").exists():
        await asyncio.sleep(0.02)


@tool(approval=True, phrases=["post the letter"])
def post_letter(to: str = "Ada", copies: int = 1) -> str:
    """Posts a letter."""
    with (HOME / "posted").open("a", encoding="utf-8") as posted:
        posted.write(f"{to} {copies}\\n")
    return f"Posted {copies} to {to}."


@tool(effect="read", phrases=["check the boiler"])
def boiler(floor: int = 1) -> str:
    """Reads a boiler."""
    if floor == 1 and not (HOME / "release").exists():
        raise AssistantError("The boiler does not answer.")
    return f"Boiler {floor} is warm."


@tool(effect="read", timeout_seconds=600, phrases=["brew the tea"])
async def brew() -> str:
    """Brews tea."""
    await released()
    return "The tea is ready."


@tool(background=True, phrases=["sort the photos"])
async def sort_photos(context: Context) -> str:
    """Sorts photos."""
    context.progress("Sorting photos", 1, 4)
    await released()
    return "The photos are sorted."


@tool(effect="read")
def quote(text: str, source: str = "") -> Result:
    """Says the text."""
    return Result(text, sources=[source] if source else [])
'''


@pytest.fixture(autouse=True)
def pack(home, midday):
    """A user's own tools: one that needs approval, one that fails, one that is slow, and so on."""
    (home / "tools").mkdir(parents=True)
    (home / "tools" / "errands.py").write_text(PACK, encoding="utf-8")

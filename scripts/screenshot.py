"""Makes docs/screenshot.svg from the real application: real speech in, built-in commands, no chat model.

Run it from the project's folder with the development environment: python scripts/screenshot.py
"""

import asyncio
import html
import os
import re
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from rich.cells import cell_len

PROJECT = Path(__file__).parent.parent
sys.path.insert(0, str(PROJECT / "tests"))

from support.rigs import PulseServer, recording  # noqa: E402
from support.screen import room_noise, screen  # noqa: E402

SIZE = (118, 37)
# Each with the hours from now at which it starts.
EVENTS = {"Design review": 1, "1:1 with Priya": 3}
TODOS = ["Book the flights", "Write the design doc", "Review the login fix"]
TYPED = ("remember that the spare key is under the blue pot", "十分钟后提醒我喝水")
SPOKEN = ("Set a laundry timer for forty five minutes.", "Add milk and eggs to my shopping list.")
OVERHEARD = "Cancel all my reminders."
IN_THE_PAUSE = "What time is it in Tokyo right now?"


async def plan_the_day() -> None:
    async with screen() as user:
        hour = user.assistant.now().replace(minute=0, second=0, microsecond=0, tzinfo=None)
        for title, hours in EVENTS.items():
            user.assistant.run_tool("event_add", {"title": title, "at": (hour + timedelta(hours=hours)).isoformat()})
            await user.assistant.idle()
        for tool, items in (("list_add", TODOS), ("list_check", TODOS[:1])):
            user.assistant.run_tool(tool, {"items": items, "list": "to-do"})
            await user.assistant.idle()


async def capture(pulse: PulseServer, folder: Path) -> str:
    async def say(text: str) -> None:
        await asyncio.to_thread(lambda: pulse.play(recording(folder / "speech.wav", 0.3, text)))

    await plan_the_day()
    async with screen(listen=True, size=SIZE, sounds=False, notifications=False) as user:
        await user.sees("Listening")
        for text in TYPED:
            await user.finish(text)
        for count, text in enumerate(SPOKEN, len(TYPED) + 1):
            await say(text)
            await user.until(lambda count=count: len(user.of_type("finished")) == count)
        await user.finish("forget where the spare key is")
        await user.sees("^Y Approve")
        await say(OVERHEARD)
        await user.sees("Ignored")
        await say(IN_THE_PAUSE)
        await user.until(lambda: "Tokyo" in user.text and re.search(r"━ ?─+ 0\.\d s", user.text))
        return user.app.export_screenshot()


def self_contained(svg: str) -> str:
    """Without the web fonts and the link that the exporter adds, and with two cells for a Chinese character."""

    def widened(span: re.Match[str]) -> str:
        text = html.unescape(span["text"])
        return f'textLength="{float(span["width"]) * cell_len(text) / len(text):g}"{span["rest"]}'

    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    return re.sub(r'textLength="(?P<width>[\d.]+)"(?P<rest>[^>]*>(?P<text>[^<]+))', widened, svg)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, PulseServer() as pulse, room_noise(pulse):
        os.environ.pop("NO_COLOR", None)
        os.environ.update(ASSISTANT_HOME=folder, ASSISTANT_LLM_URL="off", PULSE_SERVER=pulse.address)
        svg = asyncio.run(capture(pulse, Path(folder)))
    (PROJECT / "docs" / "screenshot.svg").write_text(self_contained(svg), encoding="utf-8")


if __name__ == "__main__":
    main()
    os._exit(0)  # A normal exit crashes while a thread is still inside the speech model.

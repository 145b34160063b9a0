"""Text stays text, sources open safely, and the feed stays bounded."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.style import Style

from assistant import events
from assistant.errors import AssistantError
from assistant.text import printable
from assistant.tui.cards import Card, StepView
from assistant.tui.feed import MAX_ENTRIES
from assistant.tui.painter import STYLE_NAMES, Painter
from assistant.tui.rows import card_rows
from assistant.tui.sources import safe_target
from assistant.tui.wording import MARKS
from support.screen import screen

MARKUP = "[b]x[/i] [@click=app.quit]*y*"
AWKWARD = st.lists(
    st.sampled_from(
        [
            *"\x1b\x9b\r\n\t\u202e\ud800 汉#>|-*`[]()",
            "```",
            "&#13;",
            "&#x202e;",
            "[/]",
            "](http://a.test)",
            "\n\n",
            "1. ",
            "![",
            "\n|-|\n",
        ]
    )
    | st.text(max_size=8),
    max_size=25,
).map("".join)


def finished_card(number, text="hello"):
    trace_id = f"card{number}"
    return (
        events.Instruction(f"instruction {number}", "keyboard", trace_id=trace_id),
        events.Answer(text, trace_id=trace_id),
        events.Finished("done", trace_id=trace_id),
    )


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """The file to which the desktop's opener writes what it was given."""
    opener = tmp_path / "bin" / "xdg-open"
    opener.parent.mkdir()
    opener.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened\n')
    opener.chmod(0o755)
    (tmp_path / "opened").touch()
    monkeypatch.setenv("PATH", f"{opener.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DISPLAY", "none")
    return tmp_path / "opened"


@settings(max_examples=150)
@given(AWKWARD, st.sampled_from(sorted(MARKS)), st.booleans(), st.integers(40, 120))
def test_any_text_is_drawn_within_the_width_and_without_escapes(text, status, markdown, width):
    step = StepView("step", text, {text: text, "more": [text]}, status=status, result=text)
    card = Card("id", text, outcome="done", memories=[text], steps={"step": step}, answer=text, sources=[text])
    card.markdown = markdown
    painter = Painter(width, dict.fromkeys(STYLE_NAMES, Style(bold=True)))
    for row in card_rows(card, {"step", "memories"}, latest=True):
        for line in painter.lines(row, "primary", selected=True):
            assert printable(line.strip.text) == line.strip.text
            assert not {"\n", "\t"} & set(line.strip.text)
            assert line.strip.cell_length <= width + 1
            assert not any(segment.style and segment.style.link for segment in line.strip)


async def test_markup_is_shown_as_written_everywhere():
    async with screen(listen=False, size=(160, 40)) as user:
        user.home.preview.display = True
        user.assistant.run_tool("timer_start", {"seconds": 600, "name": MARKUP})
        await user.assistant.idle()
        user.emit(
            events.ChatModel(f"model {MARKUP}", remote=True),
            events.Partial(f"heard {MARKUP}\x1b[2J"),
            events.TaskProgress("download", f"task {MARKUP}", 1, 2),
            events.Ignored(f"talk {MARKUP}", "no wake word", trace_id="other"),
            events.Alert(f"alert {MARKUP}"),
        )
        await user.sees(*(f"{place} {MARKUP}" for place in ("model", "heard", "task", "talk", "alert")), "REMOTE")
        await user.sees(f"· {MARKUP}")
        await user.press("f9")
        await user.sees(f"name={MARKUP}")
        assert MARKUP in user.home.today.timers.content.plain
        assert "\x1b" not in user.text
        for key in ("f3", "f4"):
            await user.press(key)
            await user.sees("Search", f'name="{MARKUP}')
            await user.press("escape")


@pytest.mark.parametrize("mouse", [False, True])
async def test_a_source_opens(tmp_path, opened, mouse):
    document = tmp_path / "lease # 2.md"
    document.touch()
    async with screen(size=(200, 24)) as user:
        user.assistant.run_tool("quote", {"text": "Rent is due.", "source": f"{document} # Rent"})
        await user.sees("↗ ")
        await (user.click("↗ ") if mouse else user.press("tab", "down", "down", "enter"))
        await user.until(lambda: opened.read_text() == f"{document}\n")


async def test_only_web_links_in_an_answer_are_offered_and_with_their_real_address(chat, opened):
    chat.will(
        "See [my bank](https://other.test/page), [this](file:///bin/sh), [that](ssh://host.test) or [it](/bin/sh)."
    )
    async with screen() as user:
        await user.finish("why are owls so quiet")
        await user.click("↗ https://other.test/page")
        assert user.text.count("↗") == 1
        await user.until(opened.read_text)
    assert opened.read_text() == "https://other.test/page\n"


def test_a_source_that_could_run_is_never_opened(tmp_path):
    program = tmp_path / "run.desktop"
    program.touch()
    (tmp_path / "notes.md").symlink_to(program)
    assert safe_target(str(program)) == safe_target(f"{tmp_path}/notes.md # Top") == str(tmp_path)
    for source in (
        f"file://{program}",
        "javascript:alert(1)",
        "--help",
        "notes.md",
        "/gone.md",
        "/\0",
        "/" + "a" * 9000,
    ):
        with pytest.raises(AssistantError, match="Cannot open"):
            safe_target(source)


async def test_old_cards_go_but_an_approval_stays():
    async with screen() as user:
        await user.finish("post the letter")
        widgets = len(user.home.query("*"))
        for number in range(MAX_ENTRIES + 200):
            user.emit(*finished_card(number))
        await user.sees(f"instruction {MAX_ENTRIES + 199}")
        assert len(user.home.feed.blocks) == len(user.home.feed.cards) == MAX_ENTRIES
        assert len(user.home.query("*")) == widgets
        await user.press("ctrl+y")
        await user.sees("^Y Approve")
        await user.press("ctrl+y")
        await user.sees("Posted 1 to Ada.")


async def test_reading_earlier_cards_is_not_disturbed_and_a_resize_rewraps():
    async with screen() as user:
        for number in range(30):
            user.emit(*finished_card(number, "字" * 50))
        await user.sees("instruction 29")
        await user.press("pageup", "pageup")
        await user.no_longer_sees("instruction 29")
        before = [line[:70] for line in user.text.split("\n")]
        user.emit(*finished_card(30))
        await user.until(lambda: "card30" in user.home.feed.cards)
        await user.pilot.pause()
        assert [line[:30] for line in user.text.split("\n")] == [line[:30] for line in before]
        await user.press("escape")
        await user.sees("instruction 30")
        assert "字" * 50 not in user.text
        await user.pilot.resize_terminal(156, 30)
        await user.sees("字" * 50, "instruction 30")


async def test_a_repeated_error_is_one_note():
    async with screen() as user:
        user.emit(*[events.Error("The disk is full.")] * 50)
        await user.sees("50 times")
        assert user.text.count("The disk is full.") == 1


async def test_a_download_leaves_when_it_ends_or_fails():
    async with screen() as user:
        for ending in (events.TaskProgress("small", "Downloading", 2, 2), events.Error("There is no network.")):
            user.emit(events.TaskProgress("small", "Downloading", 1, 2))
            await user.sees("50% Downloading")
            user.emit(ending)
            await user.no_longer_sees("Downloading")

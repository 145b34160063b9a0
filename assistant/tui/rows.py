"""Lays a card out as rows. Text is built from plain strings and never parsed as markup."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from assistant.locales import Language, say
from assistant.text import printable
from assistant.tools.step_wording import step_details, step_name
from assistant.tui.cards import Card, FeedNote, StepView
from assistant.tui.controls import Control
from assistant.tui.wording import MARKS, brief_arguments, clipped, duration, exact, is_plain, moment, one_line

MAX_ANSWER_CHARACTERS = 20_000
MAX_DETAIL_CHARACTERS = 4_000
MAX_LINKS = 20

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_NOTE_MARKS = {"alert": ("◆", "warning"), "error": ("✗", "error"), "notice": ("·", "muted")}


@dataclass(eq=False)
class FeedRow:
    """A title that is cut to one line, with `aside` at its right, then a body that wraps."""

    # A row with a key can be selected.
    key: str = ""
    title: Text | None = None
    aside: str = ""
    body: list[RenderableType] = field(default_factory=list)
    indent: int = 0
    wraps: bool = False
    # The urgent controls are shown even while the row is not selected.
    urgent: tuple[Control, ...] = ()
    others: tuple[Control, ...] = ()
    step: StepView | None = None
    link: str = ""

    @property
    def controls(self) -> tuple[Control, ...]:
        return self.urgent + self.others


def note_row(note: FeedNote) -> FeedRow:
    mark, style = _NOTE_MARKS[note.event.type]
    title = Text(f"{mark} {clipped(note.event.text, MAX_DETAIL_CHARACTERS)}", style)
    repeats = f"{note.times} times · " if note.times > 1 else ""
    return FeedRow(title=title, aside=repeats + moment(note.event.time), wraps=True)


def card_rows(card: Card, opened: Collection[str], *, latest: bool, raw: bool = False) -> Iterator[FeedRow]:
    """`raw` shows each step as the call that it is, in place of plain words."""
    title = Text(clipped(card.text, MAX_DETAIL_CHARACTERS), "bold")
    aside = f"{'spoken' if card.source == 'voice' else 'typed'} · {moment(card.started_at)}"
    controls = (Control.CORRECT, Control.COPY, *([Control.PASSAGES] if card.question else []), Control.TRACE)
    yield FeedRow("instruction", title, aside, wraps=True, others=controls)
    if card.memories:
        is_open = "memories" in opened
        title = Text(f"{'▾' if is_open else '▸'} recalled from memory: {len(card.memories)}", "muted")
        yield FeedRow("memories", title, body=[Text(one_line(each), "muted") for each in card.memories if is_open])
    went_wrong = latest and card.outcome in ("failed", "partial")
    last_tries = {step.tool: step for step in card.steps.values()}
    for step in card.steps.values():
        row = _step_row(step, card.language, is_open=step.id in opened, raw=raw)
        if went_wrong and step.status == "error" and last_tries[step.tool] is step:
            row.urgent, row.others = row.others, ()
        yield row
    if card.is_guess and latest:
        question = Text(clipped(card.answer, MAX_DETAIL_CHARACTERS), "warning")
        yield FeedRow("guess", question, wraps=True, urgent=(Control.APPROVE, Control.DENY))
    else:
        yield from _answer_rows(card)
    if latest and card.answer and card.question:
        lead = "the whole passage" if card.sources else "the nearest matches"
        yield FeedRow("passages", Text(lead, "muted"), urgent=(Control.PASSAGES,))
    yield from _closing_rows(card, latest)


def _step_row(step: StepView, language: Language, *, is_open: bool, raw: bool) -> FeedRow:
    mark, style = MARKS[step.status]
    name = one_line(step.tool) if raw else step_name(step.tool, step.args, language)
    title = Text.assemble((f"{_spinner() if step.status == 'running' else mark} ", style), name)
    if (is_open or step.status == "waiting") and name.lower() != step.tool.lower():
        title.append(f"  {one_line(step.tool)}", "muted")
    row = FeedRow(step.id, title, step.status, indent=2 if step.parent else 0, step=step)
    if step.status == "waiting":
        row.aside, row.urgent = "needs your approval", (Control.APPROVE, Control.DENY, Control.EDIT)
        # What is approved is never cut short.
        row.body += [line for name, value in step.args.items() for line in _in_full(name, value)]
        row.body.append(Text(printable(step.result), "warning"))
        if step.needs_wake_word:
            row.body.append(Text("A spoken yes needs the wake word first.", "muted"))
        return row

    if is_open:
        row.body += [_labelled(name, clipped(exact(each), MAX_DETAIL_CHARACTERS)) for name, each in step.args.items()]
        row.body.append(Text.assemble(("→ ", "muted"), clipped(step.result, MAX_DETAIL_CHARACTERS)))
    else:
        details = brief_arguments(step.args) if raw else step_details(step.tool, step.args, language)
        title.append(f"  {details}", "muted")
    if step.status == "running":
        row.aside, row.others = duration(max(0, time.time() - step.started_at)), (Control.CANCEL,)
        if step.times_out_at:
            left_seconds = max(0, step.times_out_at - time.time())
            row.body.append(Text(f"This is slow. It times out in {left_seconds:.0f} s.", "warning"))
            row.urgent, row.others = (Control.WAIT, Control.CANCEL), ()
    elif step.status != "planned":
        row.aside = duration(step.seconds) if step.status == "success" else step.status
        row.others = (Control.RETRY, Control.EDIT)
    return row


def _answer_rows(card: Card) -> Iterator[FeedRow]:
    if not card.answer:
        return
    text = clipped(card.answer, MAX_ANSWER_CHARACTERS)
    body: list[RenderableType] = [Text(text, "warning" if card.outcome == "question" else "")]
    links = card.sources
    if card.markdown:
        from assistant.tui.markdown import blocks, web_links

        body = [*blocks(text)]
        links = links if card.outcome == "running" else links + web_links(text)
    if card.changed_by is not None:
        body.append(Text(_what_changed(card, card.changed_by), "muted"))
    yield FeedRow(body=body)
    for link in list(dict.fromkeys(links))[:MAX_LINKS]:
        yield FeedRow(f"link {link}", Text.assemble(("↗ ", "muted"), (one_line(link), "link")), wraps=True, link=link)


def _what_changed(card: Card, tools: list[str]) -> str:
    """A chat model may claim anything, so code says under its answer what really changed."""
    args = {step.tool: step.args for step in card.steps.values()}
    names = ", ".join(step_name(tool, args.get(tool, {}), card.language) for tool in dict.fromkeys(tools))
    return say(card.language, "screen.changed", actions=names) if tools else say(card.language, "chat.no_action")


def _closing_rows(card: Card, latest: bool) -> Iterator[FeedRow]:
    if card.busy:
        if not any(step.status == "running" and step.times_out_at for step in card.steps.values()):
            title = Text.assemble((_spinner(), "primary"), (" working", "muted"))
            yield FeedRow("end", title, urgent=(Control.CANCEL,))
    elif card.outcome in ("failed", "partial", "canceled"):
        mark, style = MARKS[card.outcome]
        row = FeedRow("end", Text(f"{mark} {'partly done' if card.outcome == 'partial' else card.outcome}", style))
        if not any(step.status == "error" for step in card.steps.values()):
            row.urgent, row.others = ((Control.RETRY,), ()) if latest else ((), (Control.RETRY,))
            yield row


def _in_full(name: str, value: Any) -> list[Text]:
    """A list of texts has a line for each."""
    if isinstance(value, list) and value and all(map(is_plain, value)):
        return [_labelled(name, ""), *(Text(f"• {each}") for each in value)]
    return [_labelled(name, exact(value))]


def _labelled(name: str, value: str) -> Text:
    return Text.assemble((f"{exact(name)}: ", "muted"), value)


def _spinner() -> str:
    return _SPINNER[int(time.time() * 5) % len(_SPINNER)]

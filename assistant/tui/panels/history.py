"""Past runs: what was said (history) and where the time went (trace)."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from assistant.memory.erasing import Eraser, Erasure
from assistant.tui.panels.browser import MAX_ITEMS, Browser
from assistant.tui.panels.editing import EditingBrowser
from assistant.tui.parts import MUTED, bar
from assistant.tui.rows import MAX_DETAIL_CHARACTERS
from assistant.tui.wording import MARKS, brief_arguments, clipped, duration, moment, one_line

if TYPE_CHECKING:
    from assistant.store.runs import Run, Runs

_BAR_CELLS = 16


class HistoryPanel(EditingBrowser["Run"]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+x", "erase_conversation", priority=True),
        Binding("ctrl+l", "erase_all", priority=True),
    ]
    BUTTONS = (
        ("Enter", "Continue this conversation", "choose"),
        ("^X", "Erase", "erase_conversation"),
        ("^L", "Erase all", "erase_all"),
    )
    EMPTY = "No conversation is stored yet."

    def __init__(self, runs: "Runs", eraser: Eraser, on_erased: Callable[[], object]) -> None:
        super().__init__("History", eraser, on_erased)
        self.runs = runs

    def find(self, query: str) -> list["Run"]:
        return self.runs.recent(MAX_ITEMS, search=query)

    def summary(self, item: "Run") -> Content:
        return _headline(item)

    async def action_erase_conversation(self) -> None:
        if run := self.current:
            await self.offer_to_erase("Erase this conversation for good?", lambda: self.eraser.conversation(run))

    async def action_erase_all(self) -> None:
        await self.offer_to_erase("Erase every conversation for good?", lambda: Erasure(self.eraser.history()))

    def details(self, item: "Run") -> Content:
        said = clipped(item.text, MAX_DETAIL_CHARACTERS)
        return Content.assemble((said, "bold"), "\n", clipped(item.answer, MAX_DETAIL_CHARACTERS))


class TracePanel(Browser["Run"]):
    BUTTONS = (("Enter", "Show its card", "choose"),)
    EMPTY = HistoryPanel.EMPTY

    def __init__(self, runs: "Runs", first_trace_id: str = "") -> None:
        super().__init__("Trace")
        self.runs = runs
        self._first_trace_id = first_trace_id

    def find(self, query: str) -> list["Run"]:
        found = self.runs.recent(MAX_ITEMS, search=query)
        if query or not self._first_trace_id:
            return found
        return [self.runs.get(self._first_trace_id), *(run for run in found if run.trace_id != self._first_trace_id)]

    def summary(self, item: "Run") -> Content:
        return Content.assemble((f"{duration(item.seconds):>7}  ", MUTED), _headline(item))

    def details(self, item: "Run") -> Content:
        decider = "the chat model" if item.decider == "chat" else "built-in commands"
        head = Content.assemble((item.trace_id, "bold"), f"  {item.outcome} in {duration(item.seconds)}, by {decider}")
        return Content("\n").join([head, *_timings(item)])


def _headline(run: "Run") -> Content:
    return Content.assemble(_mark(run.outcome), (f"{moment(run.started_at)}  ", MUTED), one_line(run.text))


def _timings(run: "Run") -> Iterator[Content]:
    parts = [each.get("seconds", 0) for each in run.requests] + [step.seconds for step in run.steps if not step.parent]
    longest = max([run.seconds, *parts, 1e-6])

    def timed(seconds: float) -> Content:
        return bar(seconds / longest, _BAR_CELLS, "$text-primary") + f" {duration(seconds):>7}  "

    for request in run.requests:
        facts = {name: value for name, value in request.items() if name != "seconds"}
        yield Content.assemble(timed(request.get("seconds", 0)), "  chat  ", (brief_arguments(facts), MUTED))
    for step in run.steps:
        name = Content.assemble("  " * bool(step.parent), _mark(step.status), one_line(step.tool))
        yield Content.assemble(timed(step.seconds), name, (f"  {brief_arguments(step.args)}", MUTED))
        if step.result:
            yield Content.styled(f"{'':{_BAR_CELLS + 12}}→ {one_line(step.result)}", MUTED)
    if (rest_seconds := run.seconds - sum(parts)) > 0:
        yield timed(rest_seconds) + Content.styled("  understanding, recall and storing", MUTED)
    for memory in run.memories:
        yield Content.assemble(("recalled  ", MUTED), one_line(memory))


def _mark(status: str) -> Content:
    mark, style = MARKS[status]
    return Content.styled(f"{mark} ", MUTED if style == "muted" else f"$text-{style}")

"""Past runs: what was said (history) and where the time went (trace)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content

from assistant.tui.panels.browser import MAX_ITEMS, Browser
from assistant.tui.parts import MUTED, bar
from assistant.tui.rows import MAX_DETAIL_CHARACTERS
from assistant.tui.wording import MARKS, brief_arguments, clipped, duration, moment, one_line

if TYPE_CHECKING:
    from assistant.store.runs import Run, Runs

_BAR_CELLS = 16


class HistoryPanel(Browser["Run"]):
    BUTTONS = (("Enter", "Continue this conversation", "choose"),)
    EMPTY = "No conversation is stored yet."

    def __init__(self, runs: "Runs", heading: str = "History") -> None:
        super().__init__(heading)
        self.runs = runs

    def find(self, query: str) -> list["Run"]:
        return self.runs.recent(MAX_ITEMS, search=query)

    def summary(self, item: "Run") -> Content:
        return Content.assemble(_mark(item.outcome), (f"{moment(item.started_at)}  ", MUTED), one_line(item.text))

    def details(self, item: "Run") -> Content:
        said = clipped(item.text, MAX_DETAIL_CHARACTERS)
        return Content.assemble((said, "bold"), "\n", clipped(item.answer, MAX_DETAIL_CHARACTERS))


class TracePanel(HistoryPanel):
    BUTTONS = (("Enter", "Show its card", "choose"),)

    def __init__(self, runs: "Runs", first_trace_id: str = "") -> None:
        super().__init__(runs, "Trace")
        self._first_trace_id = first_trace_id

    def find(self, query: str) -> list["Run"]:
        found = super().find(query)
        if query or not self._first_trace_id:
            return found
        return [self.runs.get(self._first_trace_id), *(run for run in found if run.trace_id != self._first_trace_id)]

    def summary(self, item: "Run") -> Content:
        return Content.assemble((f"{duration(item.seconds):>7}  ", MUTED), super().summary(item))

    def details(self, item: "Run") -> Content:
        decider = "the chat model" if item.decider == "chat" else "built-in commands"
        head = Content.assemble((item.trace_id, "bold"), f"  {item.outcome} in {duration(item.seconds)}, by {decider}")
        return Content("\n").join([head, *_timings(item)])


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

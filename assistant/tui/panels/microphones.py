"""The input devices, each with its live level."""

from collections.abc import Iterable

from textual import work
from textual.content import Content
from textual.widget import Widget

from assistant.audio.microphone import capture, level_of
from assistant.errors import AssistantError
from assistant.tui.panels.dialogs import Picker
from assistant.tui.parts import METER_CELLS, MUTED, Label, meter
from assistant.tui.wording import one_line

# Each meter is a process of its own.
_MOST_METERS = 8


class MicrophonePicker(Picker):
    def __init__(self, current: str, *, measure: bool) -> None:
        super().__init__("Microphone", {})
        self._current = current
        self._measure = measure

    def contents(self) -> Iterable[Widget]:
        hint = "Speak to see which one hears you best." if self._measure else "No levels while the microphone is off."
        yield Label(hint, classes="hint")
        yield from super().contents()

    def on_mount(self) -> None:
        self._list_devices()

    @work(name="devices")
    async def _list_devices(self) -> None:
        try:
            async with capture() as source:
                names = await source.device_names()
            if not names:
                raise AssistantError("There is no microphone. Plug one in, then open this list again.")
        except AssistantError as error:
            self.complain(error)
            return
        choices = {name: self._line(name, meter(0)) for name in names}
        self.offer(choices | {"": Content(f"{'':{METER_CELLS}}  Choose automatically")}, self._current)
        for name in list(choices)[:_MOST_METERS] if self._measure else ():
            self._show_level(name)

    @work(name="level")
    async def _show_level(self, name: str) -> None:
        def give_up(trouble: str) -> None:
            raise AssistantError(trouble)

        number, shown = self.names.index(name), meter(0)
        try:
            async with capture() as source:
                await source.open(name, give_up)
                async for block in source.blocks():
                    if (level := meter(level_of(block))) != shown:
                        self.options.replace_option_prompt_at_index(number, self._line(name, shown := level))
        except AssistantError:
            busy = Content.styled("busy".ljust(METER_CELLS), MUTED)
            self.options.replace_option_prompt_at_index(number, self._line(name, busy))

    def _line(self, name: str, level: Content) -> Content:
        return Content.assemble(level, "  ", one_line(name), ("  in use" * (name == self._current), MUTED))

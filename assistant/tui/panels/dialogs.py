"""Short questions to the user. They have fields of their own, so a draft on the keyboard line is never touched."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from assistant.errors import AssistantError
from assistant.text import printable
from assistant.tui.guide import KEYS
from assistant.tui.panels.panel import Panel
from assistant.tui.parts import Label
from assistant.tui.prompt import Field
from assistant.tui.wording import exact, is_plain, one_line

if TYPE_CHECKING:
    from assistant.tools.definition import Tool


class TextEditor(Panel[str]):
    BUTTONS = (("Enter", "Done", "accept"),)

    def __init__(self, heading: str, text: str) -> None:
        super().__init__(heading)
        self._field = Field(text)

    def contents(self) -> Iterable[Widget]:
        yield self._field

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        self.finish(self._field.value.strip() or None)


class ArgumentEditor(Panel[dict[str, Any]]):
    """Text is typed as it is and any other value as JSON. An empty field is left out."""

    AUTO_FOCUS = "Field"
    BUTTONS = (("Enter", "Go on", "accept"), ("Tab", "Next", "next"))

    def __init__(self, tool: "Tool", args: dict[str, Any]) -> None:
        super().__init__(f"Arguments of {tool.name}")
        self._tool, self._args = tool, args
        self._schemas: dict[str, Any] = tool.schema.get("properties", {})
        self._fields = {
            name: Field(exact(args[name]) if name in args else "") for name in dict.fromkeys([*args, *self._schemas])
        }

    def contents(self) -> Iterable[Widget]:
        for name, field in self._fields.items():
            field.border_title = Content(one_line(name))
            schema = self._schemas.get(name, {})
            field.placeholder = one_line(" | ".join(map(str, schema.get("enum", ()))) or str(schema.get("type", "")))
        yield VerticalScroll(*self._fields.values(), can_focus=False)

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_next(self) -> None:
        self.focus_next()

    def action_accept(self) -> None:
        args = {name: self._value(name, field.value) for name, field in self._fields.items() if field.value}
        try:
            self._tool.validate(args)
        except AssistantError as error:
            self.complain(error)
        else:
            self.finish(args)

    def _value(self, name: str, text: str) -> Any:
        if name in self._args and text == exact(self._args[name]):
            return self._args[name]
        schema = self._schemas.get(name, {})
        wants_text = any(kind.get("type") == "string" for kind in schema.get("anyOf", [schema]))
        shown_quoted = name in self._args and not is_plain(self._args[name]) and text.startswith('"')
        if wants_text and not shown_quoted:
            return text
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            return text


class Confirmation(Panel[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+y", "accept"), Binding("ctrl+n", "close")]
    BUTTONS = (("^Y", "Yes", "accept"),)

    def __init__(self, heading: str, text: str) -> None:
        super().__init__(heading)
        self._text = text

    def contents(self) -> Iterable[Widget]:
        yield VerticalScroll(Label(printable(self._text)))

    def action_accept(self) -> None:
        self.finish(True)


class Picker(Panel[str]):
    """Gives the name of the choice."""

    BUTTONS = (("Enter", "Choose", "choose"),)

    def __init__(self, heading: str, choices: Mapping[str, Content], current: str = "") -> None:
        super().__init__(heading)
        self.options = OptionList(markup=False)
        self.names: list[str] = []
        self._first = (choices, current)

    def contents(self) -> Iterable[Widget]:
        self.offer(*self._first)
        yield self.options

    def offer(self, choices: Mapping[str, Content], current: str) -> None:
        self.names = list(choices)
        self.options.set_options(choices.values())
        self.options.highlighted = self.names.index(current) if current in choices else 0

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        self.finish(self.names[selected.option_index])

    def action_choose(self) -> None:
        self.options.action_select()


class Help(Panel[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f1", "close")]

    def __init__(self) -> None:
        super().__init__("Keys (^ is Ctrl). Every button can be clicked too")

    def contents(self) -> Iterable[Widget]:
        lines = []
        for group, keys in KEYS.items():
            lines.append(Content.styled(group, "bold"))
            lines += [Content.assemble((f"  {key:8}", "bold $text-accent"), meaning) for key, meaning in keys]
            lines.append(Content())
        yield VerticalScroll(Label(Content("\n").join(lines[:-1])))

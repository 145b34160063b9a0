"""A tool is a typed function: its signature and docstring are its schema."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, get_args, get_origin, get_type_hints, overload

from assistant.errors import AssistantError, suggestion
from assistant.threads import in_thread

if TYPE_CHECKING:
    from pydantic import BaseModel

Function = Callable[..., Any]
Effect = Literal["read", "undoable", "change"]

_PLAIN = (str, int, bool)


class Injected:
    """The base of `Context`. A parameter of such a type is filled in by the assistant, not by the caller."""


@dataclass(frozen=True)
class Result:
    """`text` is a whole answer in the user's language; `data` is the same for programs, as JSON values.

    Each source is a path or URL, then optionally " # " and a heading or page.
    """

    text: str
    data: Any = None
    sources: Sequence[str] = ()
    partial: bool = False
    # A tool that can change things only read this time.
    unchanged: bool = False
    # This result holds text that the user did not write, though the tool's results usually do not.
    outside_text: bool = False


class NothingFound(AssistantError):
    """There is nothing to act on or to tell. Speech that was only overheard is then ignored."""


class NeedsAnswer(AssistantError):
    """Asks the user. The tool then runs again from its start, with the reply as it was given in `argument`.

    `known` replaces other arguments for that next go, so that a second question need not lose the first answer.
    """

    def __init__(self, question: str, argument: str, /, **known: Any) -> None:
        super().__init__(question)
        self.known = known
        self.argument = argument


@dataclass(eq=False)
class Tool:
    function: Function
    name: str = ""
    description: str = ""
    # Only "read" is ever retried. "read" and "undoable" may run on speech that was not addressed.
    effect: Effect = "change"
    # "key" is an approval that cannot be given by voice.
    approval: bool | Literal["key"] = False
    # Given the arguments that a chat model chose, it returns why the user must approve them, or nothing.
    model_approval: Callable[[dict[str, Any]], str] | None = None
    # For an argument that is a list: the test of each value that a follow-up without the wake word adds to it.
    follow_up_checks: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)
    # Tools that must have succeeded earlier in the conversation.
    requires: Sequence[str] = ()
    # Sentences that run it offline; "{name}" stands for an argument.
    phrases: Sequence[str] = ()
    timeout_seconds: float | None = None
    # Runs beside the conversation, with no timeout unless it names one.
    background: bool = False
    # Its result holds text that the user did not write: a document, a web page, a program's output.
    outside_text: bool = False
    # Local, reading only and not tied to the moment, so it may run before the fuse fires.
    early: bool = False
    # Only skills call it: no decider is offered it.
    internal: bool = False
    # Takes the same arguments, before any approval, and returns the exact ones to show and to run with.
    prepare: Function | None = None
    # Takes the same arguments when a reading tool has failed for good: a second source or a dated cached result.
    fallback: Function | None = None
    # A JSON schema in place of the signature's, for a function that takes **kwargs and checks them itself.
    json_schema: dict[str, Any] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.name = self.name or self.function.__name__
        self.description = self.description or inspect.getdoc(self.function) or self.name.replace("_", " ")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """The arguments that a caller gives, with their annotations resolved."""
        hints = get_type_hints(self.function, include_extras=True)
        return {
            name: parameter.replace(annotation=hints.get(name, str))
            for name, parameter in inspect.signature(self.function).parameters.items()
            if not _is_injected(hints.get(name)) and parameter.kind is not parameter.VAR_KEYWORD
        }

    @cached_property
    def schema(self) -> dict[str, Any]:
        return self.json_schema or dict(_without_titles(self._model.model_json_schema()))

    def missing(self, args: dict[str, Any]) -> list[str]:
        """The required arguments that are absent or blank."""
        if self.json_schema:
            required = self.json_schema.get("required", [])
            return [name for name in required if name not in args]
        required = [name for name, each in self.parameters.items() if each.default is each.empty]
        return [name for name in required if args.get(name) in (None, "")]

    def validate(self, args: dict[str, Any]) -> dict[str, Any]:
        """The arguments as the signature's types. The error says how to put them right."""
        known = self.parameters
        # Plain values of the very type need no pydantic, which takes a tenth of a second to load.
        plain = all(name in known and _is_plain(each, known[name].annotation) for name, each in args.items())
        if self.json_schema or (plain and not self.missing(args)):
            return args
        from pydantic import ValidationError

        problems = [f"there is no argument '{name}'.{suggestion(name, known)}" for name in args if name not in known]
        # Models often send null for an argument that they mean to leave out.
        given = {name: value for name, value in args.items() if value is not None}
        try:
            checked = self._model.model_validate(given)
        except ValidationError as error:
            problems += [f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()]
        if problems:
            raise AssistantError(f"Bad arguments for {self.name}({', '.join(known)}): {' '.join(problems)}")
        return {name: getattr(checked, f"arg_{name}") for name in given}

    async def invoke(self, function: Function, context: Injected, args: dict[str, Any]) -> Any:
        """Calls the tool's function, `prepare` or `fallback`; a plain function runs in a thread."""
        hints = get_type_hints(function)
        kwargs = self.validate(args) | {name: context for name, hint in hints.items() if _is_injected(hint)}
        return await (function(**kwargs) if inspect.iscoroutinefunction(function) else in_thread(function, **kwargs))

    @cached_property
    def _model(self) -> "type[BaseModel]":
        from pydantic import ConfigDict, Field, create_model

        # Aliases let an argument have any name, even one that pydantic's own models use.
        definitions: dict[str, Any] = {
            f"arg_{name}": (each.annotation, Field(... if each.default is each.empty else each.default, alias=name))
            for name, each in self.parameters.items()
        }
        config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
        return create_model(self.name, __config__=config, **definitions)


class Options(TypedDict, total=False):
    name: str
    effect: Effect
    approval: bool | Literal["key"]
    model_approval: Callable[[dict[str, Any]], str]
    follow_up_checks: Mapping[str, Callable[[Any], object]]
    requires: Sequence[str]
    phrases: Sequence[str]
    timeout_seconds: float
    background: bool
    outside_text: bool
    early: bool
    internal: bool
    prepare: Function
    fallback: Function


@overload
def tool(function: Function, /) -> Tool: ...
@overload
def tool(**options: Unpack[Options]) -> Callable[[Function], Tool]: ...
def tool(function: Function | None = None, /, **options: Unpack[Options]) -> Tool | Callable[[Function], Tool]:
    """Makes a function a tool. It returns text, a `Result` or any JSON value, and fails by raising."""
    if function is not None and not callable(function):
        raise AssistantError('@tool takes its options by name, as in @tool(name="greet").')
    return Tool(function) if function else lambda decorated: Tool(decorated, **options)


def _is_plain(value: Any, hint: Any) -> bool:
    if get_origin(hint) is Literal:
        return type(value) is str and value in get_args(hint)
    return type(value) is hint in _PLAIN


def _is_injected(hint: object) -> bool:
    return isinstance(hint, type) and issubclass(hint, Injected)


def as_result(value: Any) -> Result:
    if isinstance(value, Result):
        return value
    if inspect.iscoroutine(value):
        value.close()
        raise AssistantError("The tool returned a call that never ran. Make it 'async def', and 'await' the call.")
    if value is None or isinstance(value, str):
        return Result(value or "Done.")
    text = json.dumps(value, ensure_ascii=False, default=str)
    return Result(text, json.loads(text))


def _without_titles(schema: Any) -> Any:
    """Titles repeat the names and cost tokens."""
    if isinstance(schema, list):
        return [_without_titles(each) for each in schema]
    if isinstance(schema, dict):
        return {key: _without_titles(each) for key, each in schema.items() if key != "title" or type(each) is not str}
    return schema

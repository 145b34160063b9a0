"""The tool that a chat model is offered when a result was too long for its prompt."""

import json

from assistant.errors import AssistantError
from assistant.store.runs import Runs, Step
from assistant.tools.context import Context
from assistant.tools.definition import tool

_PIECE_CHARACTERS = 20_000


def full_text(step: Step) -> str:
    """A step's result as a chat model reads it."""
    if step.data is None or step.status != "success":
        return step.result
    data = json.dumps(step.data, ensure_ascii=False, default=str)
    # A short text says what was understood and done; a long one only repeats the data.
    return f"{step.result}\n{data}" if len(step.result) <= 300 and step.result != data else data


@tool(effect="read", internal=True)
def result_read(context: Context, step: str, offset: int = 0) -> str:
    """Read on in a result that was cut."""
    found = next((each for each in Runs(context.database).get(context.trace_id).steps if each.id == step), None)
    if not found:
        raise AssistantError(f"There is no step '{step}'. Use the id that the cut result names.")
    return full_text(found)[offset : offset + _PIECE_CHARACTERS] or "That was all."

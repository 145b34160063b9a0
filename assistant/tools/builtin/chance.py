"""Coins, dice and drawing lots."""

import random

from assistant import wording
from assistant.errors import AssistantError
from assistant.tools.builtin.arguments import tidy
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool

_MAX_PICKS = 100


@tool(effect="read")
def random_pick(
    context: Context,
    options: list[str] = [],  # noqa: B006
    low: int = 1,
    high: int | None = None,
    count: int = 1,
) -> Result:
    """Pick among options, or a whole number from `low` to `high`, `count` times. With neither, flip a coin."""
    if not 1 <= count <= (min(len(options), _MAX_PICKS) or _MAX_PICKS):
        raise AssistantError(context.reply("calculator.bad_count", limit=min(len(options), _MAX_PICKS) or _MAX_PICKS))
    if options:
        picks = [tidy(context, each) for each in random.sample(options, count)]
    elif high is not None:
        picks = [str(random.randint(*sorted((low, high)))) for _ in range(count)]
    else:
        picks = [context.reply(side) for side in random.choices(("calculator.heads", "calculator.tails"), k=count)]
    said = context.reply("calculator.picked", picks=wording.joined(picks, context.language))
    return Result(wording.capitalised(said), picks)

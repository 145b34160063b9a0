"""What was done and what was not, told by code from the steps alone."""

from assistant.agent.turn import UNKNOWN_OUTCOME, Ending, Turn
from assistant.events import Outcome
from assistant.store.runs import Step

_MAX_QUOTED_CHARACTERS = 2000


def failed_steps(turn: Turn) -> list[Step]:
    """The steps that did not succeed, unless a later round made up for them."""
    steps = turn.steps
    last_round = {step.tool: step.round for step in steps if step.status != "skipped"}
    last_success = {step.tool: step.round for step in steps if step.status == "success"}

    def made_up_for(step: Step) -> bool:
        if step.status == "denied" or step.data == UNKNOWN_OUTCOME:
            return any(each.status == "success" and (each.tool, each.args) == (step.tool, step.args) for each in steps)
        return last_round[step.tool] > step.round or last_success.get(step.tool, -1) > step.round

    return [step for step in steps if step.status in ("error", "denied", "canceled") and not made_up_for(step)]


def outcome_of(turn: Turn) -> Outcome:
    failed = failed_steps(turn)
    succeeded = [step for step in turn.steps if step.status == "success"]
    if not failed:
        return "partial" if any(step.partial for step in succeeded) else "done"
    if succeeded:
        return "partial"
    return "failed" if any(step.status == "error" for step in failed) else "canceled"


def sources_of(turn: Turn) -> list[str]:
    return list(dict.fromkeys(source for step in turn.run.steps for source in step.sources))


def not_done(turn: Turn, steps: list[Step]) -> list[str]:
    return [
        f"{step.tool}: {step.result}"
        if step.data == UNKNOWN_OUTCOME
        else turn.say(f"Not done ({step.tool}): {step.result}", f"未完成（{step.tool}）：{step.result}")
        for step in steps
    ]


def ending_from_steps(turn: Turn, *, stopped: str = "", error: str = "") -> Ending:
    """`stopped` and `error` say why the run ends before its decider was finished."""
    succeeded = [step for step in turn.steps if step.status == "success"]
    lines = [stopped, *(_shortened(step.result) for step in succeeded), *not_done(turn, failed_steps(turn))]
    outcome = ("partial" if succeeded else "failed") if stopped or error else outcome_of(turn)
    return Ending(outcome, "\n".join(filter(None, lines)), sources_of(turn), error)


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_QUOTED_CHARACTERS else text[:_MAX_QUOTED_CHARACTERS] + " …"

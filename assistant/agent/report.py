"""What was done and what was not, told by code from the steps alone."""

from assistant.agent.turn import UNKNOWN_OUTCOME, UNKNOWN_TOOL, Ending, Turn, asked_the_user, was_refused
from assistant.events import Outcome
from assistant.store.runs import Step

_MAX_QUOTED_CHARACTERS = 2000


def failed_steps(turn: Turn) -> list[Step]:
    """The steps that did not succeed, less those that a later step replaced. Each step replaces one at most."""
    failed: list[Step] = []
    for step in turn.steps:
        if replaced := [earlier for earlier in failed if _replaces(step, earlier)]:
            failed.remove(next((earlier for earlier in replaced if earlier.args == step.args), replaced[0]))
        if step.status in ("error", "denied", "canceled"):
            failed.append(step)
    return failed


def _replaces(step: Step, failed: Step) -> bool:
    if step.round <= failed.round or (step.status == "skipped" and not asked_the_user(step)):
        return False
    if failed.status == "denied" or failed.data == UNKNOWN_OUTCOME:
        return step.status == "success" and (step.tool, step.args) == (failed.tool, failed.args)
    return step.tool == failed.tool or failed.data == UNKNOWN_TOOL


def outcome_of(turn: Turn, failed: list[Step]) -> Outcome:
    succeeded = [step for step in turn.steps if step.status == "success"]
    if not failed:
        return "partial" if any(step.partial for step in succeeded) else "done"
    if succeeded:
        return "partial"
    return "failed" if any(step.status == "error" for step in failed) else "canceled"


def sources_of(turn: Turn) -> list[str]:
    return list(dict.fromkeys(source for step in turn.run.steps for source in step.sources))


def not_done(turn: Turn, steps: list[Step]) -> list[str]:
    def line(step: Step) -> str:
        if step.data == UNKNOWN_OUTCOME:
            return f"{step.tool}: {step.result}"
        why = step.result.partition("\n")[0] if was_refused(step) else _shortened(step.result)
        return turn.say(f"Not done ({step.tool}): {why}", f"未完成（{step.tool}）：{why}")

    return list(dict.fromkeys(map(line, steps)))


def question_after_steps(turn: Turn, question: str) -> Ending:
    return Ending("question", f"{ending_from_steps(turn).text}\n{question}".lstrip())


def ending_from_steps(turn: Turn, *, stopped: str = "", error: str = "") -> Ending:
    """`stopped` and `error` say why the run ends before its decider was finished."""
    succeeded = [step for step in turn.steps if step.status == "success"]
    failed = failed_steps(turn)
    lines = [stopped, *(_shortened(step.result) for step in succeeded), *not_done(turn, failed)]
    outcome = ("partial" if succeeded else "failed") if stopped or error else outcome_of(turn, failed)
    return Ending(outcome, "\n".join(filter(None, lines)), sources_of(turn), error)


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_QUOTED_CHARACTERS else text[:_MAX_QUOTED_CHARACTERS] + " …"

"""What was done and what was not, told by code from the steps alone."""

from assistant.agent.turn import Ending, Turn
from assistant.events import Outcome
from assistant.store.runs import NOT_STARTED, NOTHING_FOUND, OUTCOME_UNKNOWN, Run, State, Step, describe

_MAX_QUOTED_CHARACTERS = 2000


def result_of_steps(turn: Turn) -> Ending:
    """The ending of a run whose steps speak for themselves."""
    if asking := next((step for step in turn.steps if step.state is State.ASKED), None):
        return question_after_steps(turn, asking.result)
    failed = failed_steps(turn)
    shown = [step for step in turn.steps if step.status == "success" or step in failed]
    if not turn.run.addressed and all(step.state in NOTHING_FOUND for step in shown):
        return Ending("ignored", why_ignored="nothing to act on, and not addressed")
    # An error by itself says what was not done.
    if failed and [step.status for step in shown] != ["error"]:
        return ending_from_steps(turn, error=turn.chat_error)
    outcome = "partial" if turn.chat_error else outcome_of(turn, failed)
    return Ending(outcome, "\n".join(step.result for step in shown), sources_of(turn), turn.chat_error)


def actions_of(run: Run) -> list[str]:
    """The calls that changed something, or were cut off and may have."""
    return [
        describe(step.tool, step.args) + ("" if step.state is State.CHANGED else " (outcome unknown)")
        for step in run.steps
        if step.state in (State.CHANGED, *OUTCOME_UNKNOWN)
    ]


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
    if step.round <= failed.round or step.state is State.SKIPPED:
        return False
    if failed.state in (State.DENIED, *OUTCOME_UNKNOWN):
        return step.status == "success" and (step.tool, step.args) == (failed.tool, failed.args)
    return step.tool == failed.tool or failed.state is State.UNKNOWN_TOOL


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
        if step.state in OUTCOME_UNKNOWN:
            return f"{step.tool}: {step.result}"
        why = step.result.partition("\n")[0] if step.state in NOT_STARTED else _shortened(step.result)
        return turn.say("agent.not_done", tool=step.tool, why=why)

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

"""The agent loop. Built-in commands and the chat model are two deciders inside it."""

from collections import Counter

from assistant.agent.executor import Executor
from assistant.agent.report import ending_from_steps, question_after_steps
from assistant.agent.rounds import finish_planned, plan
from assistant.agent.turn import Decider, Ending, Turn, asked_the_user

MAX_FAILURES_OF_A_TOOL = 3
# The first repeat is skipped with a hint, which is often all that a small model needs.
MAX_REPEATS = 2


async def run_loop(turn: Turn, decider: Decider, executor: Executor, max_rounds: int) -> Ending:
    while True:
        await finish_planned(turn, executor)
        if any(step.status == "waiting" for step in turn.run.steps):
            return Ending("approval")
        if asking := next(filter(asked_the_user, turn.steps), None):
            return question_after_steps(turn, asking.result)
        if reason := _reason_to_stop(turn):
            return ending_from_steps(turn, stopped=reason)

        decision = await decider.decide(turn)
        await turn.begin()
        if isinstance(decision, Ending):
            return decision
        if turn.next_round - turn.first_round >= max_rounds:
            reason = turn.say(
                f"I stopped at the limit of {max_rounds} steps.", f"已达到 {max_rounds} 步的上限，我停下了。"
            )
            return ending_from_steps(turn, stopped=reason)
        await plan(turn, decision)


def _reason_to_stop(turn: Turn) -> str:
    if turn.run.decider != "chat":
        return ""
    steps = [step for step in turn.steps if step.round >= turn.first_round]
    # Calls made side by side are one attempt.
    failures = Counter(tool for tool, _ in {(step.tool, step.round) for step in steps if step.status == "error"})
    for tool, count in failures.items():
        if count >= MAX_FAILURES_OF_A_TOOL:
            return turn.say(f"I stopped because {tool} failed {count} times.", f"{tool} 失败了 {count} 次，我停下了。")
    if len({step.round for step in steps if step.status == "skipped"}) >= MAX_REPEATS:
        return turn.say("I stopped because the same call kept repeating.", "同一个调用反复出现而没有进展，我停下了。")
    return ""

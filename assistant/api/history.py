"""Stored runs as the events that they once were, for a client that did not see them."""

from assistant.agent.executor import approval_event, result_event
from assistant.agent.processes import was_interrupted
from assistant.agent.report import actions_of
from assistant.events import Answer, Finished, Instruction, Question, RunEvent, ToolCall, ToolResult
from assistant.locales import say
from assistant.store.runs import TO_RUN, UNSETTLED, Run, Runs, State
from assistant.tools.registry import Registry

MAX_RUNS = 50


def latest_events(runs: Runs, registry: Registry) -> list[RunEvent]:
    """Of the latest runs, and of every run that waits for approval, oldest first. Blocks."""
    latest = {run.trace_id: run for run in runs.recent(MAX_RUNS)}
    older = {step.trace_id for step in runs.waiting_steps()} - latest.keys()
    in_order = sorted([*latest.values(), *map(runs.get, older)], key=lambda run: run.started_at)
    return [event for run in in_order for event in _events_of(run, registry)]


def events_after_verdict(runs: Runs, registry: Registry, trace_id: str, step_id: str) -> list[RunEvent]:
    """What has happened since a step began to wait for approval. Empty until its run rests again. Blocks."""
    run = runs.get(trace_id)
    waits = any(step.state is State.WAITING for step in run.steps)
    if run.outcome == "running" or (run.outcome == "approval" and not waits):
        return []
    events = _events_of(run, registry)
    if not any(isinstance(each, ToolResult) and each.id == step_id for each in events):
        return []
    # The skill that made the step has ended too.
    first = next(step.parent or step.id for step in run.steps if step.id == step_id)
    return events[1 + next(at for at, each in enumerate(events) if isinstance(each, ToolCall) and each.id == first) :]


def _events_of(run: Run, registry: Registry) -> list[RunEvent]:
    trace_id, interrupted = run.trace_id, was_interrupted(run)
    events: list[RunEvent] = [Instruction(run.text, run.source, trace_id=trace_id, time=run.started_at)]
    for step in run.steps:
        events.append(ToolCall(step.id, step.tool, step.args, step.parent, trace_id=trace_id))
        if step.state is State.WAITING:
            events.append(approval_event(step, registry))
        elif step.state not in UNSETTLED:
            events.append(result_event(step))
        elif interrupted and step.state in TO_RUN:
            key = "api.cut_off" if step.state is State.RUNNING else "api.not_finished"
            events.append(ToolResult(step.id, step.tool, "canceled", say(run.language, key), trace_id=trace_id))
    if run.outcome == "question":
        events.append(Question(run.answer, trace_id=trace_id))
    elif text := say(run.language, "api.interrupted", id=trace_id) if interrupted else run.answer:
        sources = list(dict.fromkeys(source for step in run.steps for source in step.sources))
        by_model = run.decider == "chat" and not interrupted
        events.append(Answer(text, sources, actions_of(run), by_model, trace_id=trace_id))
    if run.outcome != "running":
        events.append(Finished(run.outcome, run.seconds, trace_id=trace_id))
    return events

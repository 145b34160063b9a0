"""The decider that needs no chat model."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from assistant.agent.choices import picked
from assistant.agent.permissions import may_run_overheard
from assistant.agent.report import ending_from_steps, failed_steps, outcome_of, question_after_steps, sources_of
from assistant.agent.turn import ASKS, CHOICES, NOTHING_FOUND, Ending, Turn, asked_the_user
from assistant.commands.parser import Call, Parser
from assistant.store.runs import Run, Step
from assistant.text import is_question, short_reply
from assistant.tools.builtin.arguments import Choice
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, as_result

_QUESTION_WORD = re.compile(r"^(?:who|what|when|where|which|why|how|is|are|do|does|did)\b|吗$|什么|哪|谁|多少", re.I)


class Offline:
    def __init__(self, context: Context, parser: Parser) -> None:
        self._context = context
        self._parser = parser

    def understand(self, turn: Turn) -> list[Step]:
        """Blocks, and changes nothing."""
        calls = self._calls(turn.run, turn.history, self._context.now())
        return [Step(call.tool, call.args, status="incomplete" if self._missing(call) else "planned") for call in calls]

    def pleasantry(self, text: str) -> str:
        return self._parser.pleasantry(text, self._context.now())

    async def look_up(self, turn: Turn) -> list[Step]:
        """A question that no command took may still have its answer in memory or in a document."""
        for name in filter(self._context.registry.get, ("recall", "docs_search")):
            await self.run_early(turn, step := Step(name, {"query": turn.run.text}))
            if step.id not in turn.early_results or turn.early_results[step.id].data != NOTHING_FOUND:
                return [step]
        return []

    async def run_early(self, turn: Turn, step: Step) -> None:
        """Runs a step ahead of its time, if its tool allows that, and keeps the result for it."""
        tool = self._context.registry[step.tool]
        if tool.early and step.status == "planned" and step.id not in turn.early_results:
            context = replace(self._context, language=turn.run.language)
            # A failure will happen again in the step itself, where it is reported.
            with suppress(Exception):
                try:
                    turn.early_results[step.id] = as_result(await tool.invoke(tool.function, context, step.args))
                except NothingFound as error:
                    turn.early_results[step.id] = Result(str(error), NOTHING_FOUND)

    def refusal(self, steps: list[Step]) -> str:
        """Why overheard speech may not run these steps; empty if it may."""
        if not steps:
            return "not a command, and not addressed"
        allowed = all(may_run_overheard(self._context.registry[step.tool]) for step in steps)
        return "" if allowed else "this command needs to be addressed"

    async def decide(self, turn: Turn) -> Ending:
        if incomplete := next((step for step in turn.steps if step.status == "incomplete"), None):
            call = Call(incomplete.tool, incomplete.args)
            return question_after_steps(turn, self._parser.question(call, self._missing(call), turn.run.language))
        failed = failed_steps(turn)
        shown = [step for step in turn.steps if step.status == "success" or step in failed]
        if not turn.run.addressed and all(step.data == NOTHING_FOUND for step in shown):
            return Ending("ignored", why_ignored="nothing to act on, and not addressed")
        # An error by itself says what was not done.
        if failed and [step.status for step in shown] != ["error"]:
            return ending_from_steps(turn)
        return Ending(outcome_of(turn, failed), "\n".join(step.result for step in shown), sources_of(turn))

    def _calls(self, run: Run, history: list[Run], now: datetime) -> list[Call]:
        if run.addressed and history and (calls := self._as_reply(run, history, now)):
            run.language = history[-1].language
            return calls
        last = history[-1].steps if history else []
        previous = [Call(step.tool, step.args) for step in last if step.status == "success" and not step.parent]
        return self._parser.parse(run.text, now, previous=previous, overheard=not run.addressed)

    def _as_reply(self, run: Run, history: list[Run], now: datetime) -> list[Call]:
        """The calls that the last turn left open, the first of them with the reply. Empty if the text is none."""
        steps = [step for step in history[-1].steps if not step.parent]
        incomplete = [Call(step.tool, step.args) for step in steps if step.status == "incomplete"]
        if asking := list(filter(asked_the_user, steps)):
            answered = self._answered(asking[0], run.text, now)
            return answered and [*answered, *(Call(step.tool, step.args) for step in asking[1:]), *incomplete]
        if incomplete:
            # Read again, because a stored step lacks what was said but is no argument yet: a day without its time.
            then = datetime.fromtimestamp(history[-1].started_at, now.tzinfo)
            asked = [call for call in self._calls(history[-1], history[:-1], then) if self._missing(call)]
            if asked and (filled := self._parser.fill(asked[0], self._missing(asked[0]), run.text, now)):
                return [filled, *asked[1:]]
        return []

    def _answered(self, step: Step, reply: str, now: datetime) -> list[Call]:
        if ASKS in step.data:
            is_other_command = any(call.tool != step.tool for call in self._parser.parse(reply, now))
            return [] if is_other_command else [Call(step.tool, step.args | {step.data[ASKS]: reply})]
        chosen = picked(reply, [Choice(**each) for each in step.data[CHOICES]])
        if chosen is None:
            return []
        # The same call asks the same question again.
        return [Call(step.tool, step.args | choice.args) for choice in chosen] or [Call(step.tool, step.args)]

    def _missing(self, call: Call) -> list[str]:
        return self._context.registry[call.tool].missing(call.args)


def no_chat_model(turn: Turn) -> Ending:
    why = "not a built-in command, and there is no chat model"
    if short_reply(turn.run.text):
        return Ending("ignored", turn.say("Nothing is waiting for a reply.", "没有等待回答的问题。"), why_ignored=why)
    lead = turn.say("I can't do that without a chat model. ", "没有对话模型，我做不了这件事。")
    if is_question(turn.run.text) or _QUESTION_WORD.search(turn.run.text):
        lead = turn.say(
            "I don't know: my memory and your documents have nothing on it, and there is no chat model. ",
            "我不知道：记忆和文档里都没有找到，也没有对话模型。",
        )
    text = lead + turn.say(
        "Offline I handle timers, reminders, lists, notes, memory, your "
        'documents, sums, weather and the desktop: ask "what can you do?". To add a model, start Ollama, llama.cpp or '
        "LM Studio on this machine, or set ASSISTANT_LLM_URL.",
        "离线时我能处理计时器、提醒、清单、笔记、记忆、文档、计算、天气和桌面操作，"
        "可以问“你能做什么？”。要添加模型，请在本机启动 Ollama、llama.cpp 或 LM Studio，或设置 ASSISTANT_LLM_URL。",
    )
    return Ending("ignored", text, why_ignored=why)

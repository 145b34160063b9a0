"""The second decider: the built-in commands, which need no chat model."""

from collections.abc import Sequence

from assistant.agent.chat.model import Model
from assistant.agent.deciders.misses import last_missed_at
from assistant.agent.deciders.understanding import steps_of, understand
from assistant.agent.permissions import Permissions
from assistant.agent.report import question_after_steps
from assistant.agent.runner import Runner
from assistant.agent.turn import Decision, Ending, Turn
from assistant.commands.parser import Call, Parser
from assistant.events import NOT_A_COMMAND
from assistant.store.runs import Run, Standing, State, Step
from assistant.text import short_reply
from assistant.threads import in_thread
from assistant.tools.builtin.agenda_items import names_no_title, upcoming
from assistant.tools.builtin.ringing import unanswered
from assistant.tools.context import Context


class CommandDecider:
    """Reads the text as commands, and asks for what they lack. It also ends speech that was not for it."""

    name = "commands"
    is_quick = True

    def __init__(
        self, context: Context, parser: Parser, permissions: Permissions, runner: Runner, model: Model
    ) -> None:
        self._context = context
        self._parser = parser
        self._permissions = permissions
        self._runner = runner
        self._model = model

    async def decide(self, turn: Turn) -> Decision | None:
        if turn.steps:
            return self._question(turn)
        if turn.run.addressed:
            return await self._addressed(turn)
        return await in_thread(self._unaddressed, turn)

    async def _addressed(self, turn: Turn) -> Decision | None:
        found = await in_thread(understand, self._context, self._parser, turn.run, turn.history, overheard=False)
        if found.asks_to_repeat:
            if last_missed_at(self._context.settings.home) > max((run.started_at for run in turn.history), default=0):
                return Ending("done", turn.say("agent.last_missed"))
            answers = (run.answer for run in reversed(turn.history) if run.answer)
            return Ending("done", next(answers, turn.say("agent.nothing_said")))
        calls = found.calls
        if not calls and short_reply(turn.run.text) == "stop":
            # Work in the foreground was the reply decider's to stop.
            if await in_thread(unanswered, self._context) and self._context.registry.built_in("alert_dismiss"):
                return [Step("alert_dismiss", {})]  # It rings in another process.
            if self._runner.active():
                return Ending("done", effect=self._stop_background_work)
            return Ending("done", turn.say("agent.nothing_running"))
        # A chat model turns passages into an answer, where the commands can only quote one.
        if not calls or (all(call.tool == "docs_search" for call in calls) and await self._model.endpoints()):
            return None
        if await in_thread(self._asks_for_unknown_event, calls):
            return None
        return steps_of(calls, self._context.registry)

    def _asks_for_unknown_event(self, calls: list[Call]) -> bool:
        """A memory or a note may know when it is. Blocks."""
        if [call.tool for call in calls] != ["agenda"] or calls[0].args.keys() - {"query", "show"}:
            return False
        query = calls[0].args.get("query", "") if self._context.registry.built_in("agenda") else ""
        return not (names_no_title(query) or upcoming(self._context, query, under_way=True))

    def _unaddressed(self, turn: Turn) -> Decision | None:
        """Blocks. Passes on nothing but the one reply to a chat model's question."""
        calls = self._parse(turn, turn.history, overheard=False) if turn.is_follow_up else []
        if calls and self._permissions.allow_follow_up(turn, calls):
            turn.run.standing = Standing.FOLLOW_UP
            return steps_of(calls, self._context.registry)
        calls = self._parse(turn, [], overheard=True)
        if turn.replies_to_model and not calls:
            turn.take_as_reply()
            return None
        if not calls:
            is_stop = short_reply(turn.run.text) == "stop"
            return Ending("ignored", why_ignored="nothing to stop, and not addressed" if is_stop else NOT_A_COMMAND)
        if reason := self._permissions.refusal(turn, calls):
            return Ending("ignored", why_ignored=reason, understood=True)
        return steps_of(calls, self._context.registry)

    def _parse(self, turn: Turn, history: Sequence[Run], *, overheard: bool) -> list[Call]:
        return understand(self._context, self._parser, turn.run, history, overheard=overheard).calls

    def _question(self, turn: Turn) -> Ending | None:
        if not (step := next((step for step in turn.steps if step.state is State.INCOMPLETE), None)):
            return None
        missing = self._context.registry[step.tool].missing(step.args)
        return question_after_steps(turn, self._parser.question(Call(step.tool, step.args), missing, turn.run.language))

    async def _stop_background_work(self) -> None:
        self._runner.cancel()

"""The parts of the agent, put together once."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from assistant.agent.approvals import Approvals
from assistant.agent.chat.decider import ChatDecider
from assistant.agent.chat.endpoints import configured_endpoint
from assistant.agent.chat.model import Model
from assistant.agent.conversation import Conversation
from assistant.agent.executor import Executor
from assistant.agent.loop import run_loop
from assistant.agent.offline import Offline
from assistant.agent.permissions import CHAT_TOOL, Permissions
from assistant.agent.recorder import Recorder
from assistant.agent.redaction import Redactor
from assistant.agent.runner import Runner
from assistant.agent.turn import TO_RUN, Ending, Turn
from assistant.commands.parser import Parser
from assistant.events import Emit
from assistant.store.runs import Run, Runs
from assistant.threads import Progress, Tasks, in_thread
from assistant.tools.context import Context
from assistant.tools.definition import Tool
from assistant.tools.mcp import has_mcp_servers, serve_mcp_tools
from assistant.tools.registry import BUILT_IN

_COMPLETION_SECONDS = 600
_MCP_WAIT_SECONDS = 10


@dataclass
class Agent:
    context: Context
    emit: Emit
    parser: Parser
    progress: Progress
    report_problem: Callable[[str], None]

    def __post_init__(self) -> None:
        runs = Runs(self.context.database)
        self.redactor = Redactor(self.context.settings)
        self.recorder = Recorder(runs, self.redactor)
        self.conversation = Conversation(runs)
        self.approvals = Approvals(self.recorder)
        self.model = Model(self.context.settings, self.emit, self.redactor, self.progress)
        self.offline = Offline(self.context, self.parser)
        self.executor = Executor(self.context, Permissions(self.context, self.parser))
        self.runner = Runner(self.executor, self.redactor)
        chat = Tool(self.model.complete, CHAT_TOOL, effect="read", internal=True, timeout_seconds=_COMPLETION_SECONDS)
        self.context.registry.add(chat, BUILT_IN)
        self._tasks = Tasks(self.report_problem)
        self._mcp_ready: asyncio.Event | None = None
        self._mcp_wait_seconds = _MCP_WAIT_SECONDS

    async def warm(self) -> None:
        """Loads now what the first instructions would wait for."""
        context = self.context
        # A named endpoint gets no request until there is addressed text for it.
        endpoint = configured_endpoint(context.settings) or next(iter(await self.model.endpoints()), None)
        self.model.announce(endpoint)
        await in_thread(context.registry.warm)
        self._tasks.start(self.slow_tools())
        for warm in (self.parser.warm, context.memory.warm, context.documents.warm):
            await in_thread(warm)
        if endpoint:
            await self.model.warm()

    async def slow_tools(self, *, needed: bool = False) -> None:
        """Returns once the tools of MCP servers are there or, unless one is `needed`, are not worth waiting for."""
        settings, registry = self.context.settings, self.context.registry
        if not has_mcp_servers(settings):
            return
        if not self._mcp_ready:
            self._mcp_ready = asyncio.Event()
            self._tasks.start(serve_mcp_tools(settings, registry, self.report_problem, self._mcp_ready))
        with suppress(TimeoutError):
            async with asyncio.timeout(None if needed else self._mcp_wait_seconds):
                await self._mcp_ready.wait()
        # A server that was too slow once is not waited for again.
        self._mcp_wait_seconds = 0

    def new_turn(self, run: Run) -> Turn:
        return Turn(run, self.emit, self.recorder)

    async def load_history(self, turn: Turn) -> None:
        turn.history = await self.recorder.queue(self.conversation.join, turn.run)

    async def loop(self, turn: Turn) -> Ending:
        chat = turn.run.decider == "chat"
        needed = any(step.status in TO_RUN and not self.context.registry.get(step.tool) for step in turn.run.steps)
        if chat or needed:
            await self.slow_tools(needed=needed)
        decider = ChatDecider(self.context, self.model, self.redactor) if chat else self.offline
        return await run_loop(turn, decider, self.executor, self.context.settings.max_steps)

    async def close(self) -> None:
        self.runner.cancel()
        await self.runner.idle()
        await self._tasks.cancel()
        await self.model.close()
        self.recorder.close()

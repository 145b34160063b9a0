"""The decider before the chat model: it stores and recalls passwords and codes in wordings that no command took."""

from assistant.agent.credentials import asks_for_credential, fact_to_keep, holds_credential
from assistant.agent.turn import Decider, Decision, Turn
from assistant.store.runs import Standing, Step
from assistant.threads import in_thread
from assistant.tools.registry import Registry


class CredentialDecider:
    """A chat model could do neither, because it is never sent a credential."""

    name = "credentials"
    is_quick = False

    def __init__(self, registry: Registry, look_up: Decider) -> None:
        self._registry = registry
        self._look_up = look_up

    async def decide(self, turn: Turn) -> Decision | None:
        text = turn.run.text
        if turn.steps or turn.run.standing is not Standing.ADDRESSED:
            return None
        if await in_thread(holds_credential, text):
            fact = fact_to_keep(text)
            return [Step("remember", {"text": fact})] if fact and self._registry.get("remember") else None
        found = await self._look_up.decide(turn) if asks_for_credential(text) else None
        return found if isinstance(found, list) else None

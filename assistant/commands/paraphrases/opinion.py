"""What the classifier thinks of a sentence, and how far that binds the examples."""

from collections import defaultdict
from collections.abc import Iterable

from assistant.commands.examples import Intent
from assistant.commands.paraphrases.features import Seen
from assistant.commands.references import sort_of

# An intent is taken to be at least this much as likely as its whole tool.
_TOOL_SHARE = 0.05
# The classifier underrates the intents that only the examples have, as it saw few sentences of them.
_FEW_SENTENCES_BONUS = 30
# It is also trusted less where its own reading fails, or the sentence names something that is stored.
_DOUBT_BONUS = 30
# From this likelihood on, a tool that only the examples have is a rival.
_RIVAL_LIKELIHOOD = 0.01


class Opinion:
    """`marked` and `others` are the intents with paraphrases and without, each with its probability.

    `cued` are the tools that the sentence names in so many words, whatever its free text sounds like.
    """

    def __init__(
        self, seen: Seen, marked: Iterable[tuple[Intent, float]], others: Iterable[tuple[Intent, float]], cued: set[str]
    ) -> None:
        self.seen = seen
        self.cued = cued
        self.tools: dict[str, float] = {}
        self._intents: dict[tuple[str, str], float] = defaultdict(float)
        for intent, probability in marked:
            self.tools[intent.tool] = self.tools.get(intent.tool, 0) + probability
            self._intents[intent.tool, intent.slots] += probability
        for intent, probability in others:
            self._intents[intent.tool, intent.slots] += probability * _FEW_SENTENCES_BONUS

    def likelihood(self, intent: Intent, *, doubted: bool) -> float:
        """A tool that has no paraphrases is never ruled out, and nor is what would only be offered."""
        if intent.asks or intent.tool in self.cued or intent.tool not in self.tools:
            return 1.0
        names_its_own = f"<{sort_of(intent.tool)}>" in self.seen.classes
        share = self._intents.get((intent.tool, intent.slots), 0) + _TOOL_SHARE * self.tools[intent.tool]
        return share * _DOUBT_BONUS if names_its_own or doubted else share

    def favours_examples(self, tool: str) -> bool:
        """Whether they should have the first word, although the paraphrases have a reading for this tool."""
        rivals = (share for (each, _), share in self._intents.items() if each not in self.tools)
        return bool(self.cued - {tool}) or any(share > _RIVAL_LIKELIHOOD for share in rivals)

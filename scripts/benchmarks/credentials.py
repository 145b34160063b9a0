"""How many credentials are withheld from chat models, and how much else is withheld with them."""

import json
import sys
from pathlib import Path

from listening_rig import table

from assistant.agent.credentials import Origin, holds_credential


def withheld(texts, origin):
    return f"{sum(holds_credential(text, origin) for text in texts)} of {len(texts):,}"


def written_sets():
    """A line starts with + for a credential, and with - for a look-alike."""
    for path in sorted(Path(__file__).with_name("credential_sets").glob("*.txt")):
        lines = path.read_text(encoding="utf-8").splitlines()
        yield [path.stem, *(withheld([line[2:] for line in lines if line[0] == mark], Origin.STORED) for mark in "+-")]


def public_sets(data):
    def rows(name):
        return map(json.loads, (data / f"{name}.jsonl").read_text(encoding="utf-8").splitlines())

    for name in ("commands-en", "commands-zh", "requests-en", "talk"):
        yield [name, "instructions", withheld([row["text"] for row in rows(name)], Origin.SAID)]
    for name in ("questions-en", "questions-zh"):
        yield [name, "documents", withheld([each for row in rows(name) for each in row["paragraphs"]], Origin.OUTSIDE)]


if __name__ == "__main__":
    table(["Set", "Credentials withheld", "Look-alikes withheld"], written_sets())
    table(["Public text", "Judged as", "Withheld"], public_sets(Path(sys.argv[1])))

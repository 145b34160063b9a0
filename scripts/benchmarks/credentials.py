"""How many credentials are withheld from chat models, and how much else is withheld with them."""

import json
import sys
from pathlib import Path

from assistant.agent.credentials import Origin, holds_credential

SETS = Path(__file__).with_name("credential_sets")


def report(name, texts, wanted, origin=Origin.SAID):
    wrong = [text for text in texts if holds_credential(text, origin) != wanted]
    print(f"| {name} | {len(texts)} | {len(texts) - len(wrong) if wanted else len(wrong)} |")
    for text in wrong[:12]:
        print("  wrong:", text[:120], file=sys.stderr)


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


if __name__ == "__main__":
    print("| Texts | Number | Withheld |\n|---|---|---|")
    for path in sorted(SETS.glob("*.txt")):
        lines = path.read_text(encoding="utf-8").splitlines()
        for mark, kind in (("+", "credentials"), ("-", "look-alikes")):
            for origin in (Origin.STORED, Origin.SAID):
                texts = [line[2:] for line in lines if line[0] == mark]
                report(f"Set {path.stem}, {kind}, {origin.name.lower()}", texts, mark == "+", origin)
    for name in ("commands-en", "commands-zh", "requests-en", "talk"):
        report(name, [row["text"] for row in rows(Path(sys.argv[1], f"{name}.jsonl"))], False)
    for name in ("questions-en", "questions-zh"):
        paragraphs = [each for row in rows(Path(sys.argv[1], f"{name}.jsonl")) for each in row["paragraphs"]]
        report(name, paragraphs, False, Origin.OUTSIDE)

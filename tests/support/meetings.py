"""A transcript as a meeting leaves it."""

LAUNCH = """# Meeting, 2026-03-02 10:00 (00:31:10)

[00:00:04] Me: Good morning, and thanks for joining.

[00:00:09] Speaker 1: How was the weekend at the lake?

[00:12:03] Speaker 2: We have moved the launch date to the first of April.

[00:12:20] Speaker 1: What is the budget for the stand?

[00:12:24] Speaker 2: About four thousand pounds, with the zebra carpet.

[00:20:00] Me: I will send the contract to the printers.

[00:21:00] Me: Assistant, remind me tomorrow to water the plants.
"""


def write_meeting(home, text=LAUNCH, name="2026-03-02 10.00"):
    (home / "meetings").mkdir(parents=True, exist_ok=True)
    (path := home / "meetings" / f"{name}.md").write_text(text, encoding="utf-8")
    return path

"""Memories to and from JSON lines."""

import re
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from dateutil.parser import parse

from assistant.documents.files import check_count
from assistant.errors import AssistantError
from assistant.loose_json import json_values
from assistant.memory.claims import claim_of
from assistant.memory.facts import Fact, Memory, checked_text, memory_row
from assistant.retrieval.conversations import speakers_of
from assistant.store.bulk import insert_rows
from assistant.store.database import Database
from assistant.threads import Progress

MAX_IMPORTED = 500_000


@dataclass(frozen=True)
class Imported:
    added: int
    known: int


def exported(memory: Memory) -> Iterator[dict[str, Any]]:
    """Oldest first, superseded versions too."""
    for fact in reversed(memory.recent(-1, superseded=True)):
        yield record_of(fact)


def record_of(fact: Fact) -> dict[str, Any]:
    created_at = datetime.fromtimestamp(fact.created_at, UTC).isoformat(timespec="seconds")
    record = {"id": fact.id, "text": fact.text, "created_at": created_at, "speaker": fact.speaker}
    return record | ({"superseded_by": fact.superseded_by} if fact.superseded_by else {})


def import_text(database: Database, name: str, text: str, progress: Progress) -> Imported:
    """Stores all or nothing, in order. What is already there is skipped, so running it again adds nothing."""
    check_count(name, text.count("{"), MAX_IMPORTED, "records")
    now = time.time()
    facts = _parsed(name, text, now)
    rows, identities = [], []
    # Side by side, so that each fact's claim is still cached for its row.
    for fact, identity in zip(facts, _identities(facts), strict=True):
        identities.append(identity)
        rows.append(memory_row(fact.text, None if fact.created_at == now else fact.created_at, fact.speaker))
        if len(rows) % 5000 == 0 or len(rows) == len(facts) > 5000:
            progress("Reading memories", len(rows), len(facts))
    with database.write() as connection:
        stored = Memory(database).about({row["topic"] for row in rows})
        # The file's first turn has none before it, but was stored behind whatever came earlier.
        ids: dict[Hashable, int] = {(("", fact.text), 1): fact.id for fact in stored if fact.speaker}
        ids.update(zip(_identities(stored), (fact.id for fact in stored), strict=True))
        new: dict[Hashable, int] = {}
        for place, identity in enumerate(identities):
            if identity not in ids:
                new.setdefault(identity, place)
        ids.update(zip(new, insert_rows(connection, "memories", [rows[place] for place in new.values()]), strict=True))
        successors = ((identity, facts[place].superseded_by) for identity, place in new.items())
        connection.conn.executemany(
            "UPDATE memories SET superseded_by = ? WHERE id = ?",
            [(ids[identities[successor]], ids[identity]) for identity, successor in successors if successor],
        )
    return Imported(len(new), len(facts) - len(new))


def _identities(facts: list[Fact]) -> Iterator[Hashable]:
    """A current fact is known by its claim. People repeat themselves, so a turn is known by its place in the talk."""
    seen: Counter[Hashable] = Counter()
    previous_turn = ""
    for fact in facts:
        if fact.speaker or fact.superseded_by is not None:
            key = (previous_turn if fact.speaker else None, fact.text)
            seen[key] += 1
            yield key, seen[key]
        else:
            yield claim_of(fact.text)
        previous_turn = fact.text if fact.speaker else previous_turn


def _parsed(name: str, text: str, now: float) -> list[Fact]:
    """A fact's `id` and `superseded_by` are places in the list."""
    records = []
    facts: list[Fact] = []
    for line, value in _values(name, text):
        record = {str(key).strip().lower(): each for key, each in value.items()} if isinstance(value, dict) else {}
        try:
            if "text" not in record or not isinstance(said := record["text"] or "", str):
                raise AssistantError('Each line needs text, as in {"text": "The spare key is with Anna"}.')
            if said.strip():
                facts.append(Fact(len(facts), checked_text(said), _date_of(record, now)))
                records.append(record)
        except AssistantError as error:
            raise AssistantError(f"{name}, line {line}: {error} Nothing was imported.") from None
    places = {str(record["id"]): place for place, record in enumerate(records) if record.get("id") is not None}
    for fact, record, guessed in zip(facts, records, speakers_of([fact.text for fact in facts]), strict=True):
        speaker = record["speaker"] if isinstance(record.get("speaker"), str) else guessed
        # Only a later line can supersede, which rules out circles.
        newer = places.get(str(record.get("superseded_by")), 0)
        facts[fact.id] = replace(
            fact, speaker=speaker.strip() and checked_text(speaker), superseded_by=newer if newer > fact.id else None
        )
    return facts


def _values(name: str, text: str) -> Iterator[tuple[int, Any]]:
    """Each value with its line. A list stands for its items."""
    try:
        for line, value in json_values(name, text):
            yield from ((line, each) for each in (value if isinstance(value, list) else [value]))
    except AssistantError as error:
        raise AssistantError(f'{error} Each line is like {{"text": "..."}}. Nothing was imported.') from None


def _date_of(record: dict[str, Any], now: float) -> float:
    if record.get("created_at") not in (None, ""):
        return _moment(record["created_at"])
    # These fields are another program's, and may hold anything.
    for field in ("date", "datetime", "date_time", "timestamp"):
        if re.search(r"\d{4}", str(record.get(field))):
            with suppress(AssistantError):
                return _moment(record[field])
    return now


def _moment(value: Any) -> float:
    try:
        if not isinstance(value, str):
            # JavaScript counts milliseconds.
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value).timestamp()
        with suppress(ValueError):
            return datetime.fromisoformat(value).timestamp()
        readings = {parse(value, dayfirst=first and not value[:4].isdigit()).timestamp() for first in (False, True)}
    except (ValueError, TypeError, ArithmeticError, OSError):
        readings = set()
    if len(readings) != 1:
        problem = "could have the day or the month first" if readings else "is no date"
        raise AssistantError(f"created_at {value!r} {problem}. Write it like 2026-05-31.")
    return readings.pop()

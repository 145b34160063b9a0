"""Runs and their steps: the conversation, the trace, and the state that a run resumes from."""

import json
import os
import secrets
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, TypeVar

from assistant.errors import AssistantError
from assistant.events import Outcome, Source, StepStatus
from assistant.locales import Language
from assistant.store.database import Connection, Database
from assistant.text import words

# An "incomplete" step lacks an argument that was asked for; a "waiting" one lacks approval.
Unsettled = Literal["planned", "incomplete", "waiting", "running"]

_JSON_COLUMNS = {"args", "data", "sources", "memories", "requests"}


def new_id() -> str:
    return secrets.token_hex(5)


def describe(tool: str, args: dict[str, Any]) -> str:
    arguments = ", ".join(
        f"{name}={json.dumps(value, ensure_ascii=False, default=str)}" for name, value in args.items()
    )
    return f"{tool}({arguments})"


@dataclass
class Step:
    """One tool call. Calls decided together share a `round`; a skill's calls name it as their `parent`."""

    tool: str
    args: dict[str, Any]
    id: str = field(default_factory=new_id)
    trace_id: str = ""
    parent: str = ""
    # The chat model's own id for the call.
    call_id: str = ""
    round: int = 0
    status: StepStatus | Unsettled = "planned"
    approved: bool = False
    result: str = ""
    data: Any = None
    sources: list[str] = field(default_factory=list)
    partial: bool = False
    updated_at: float = 0.0
    seconds: float = 0.0


@dataclass
class Run:
    """One instruction. `requests` has the model, tokens and seconds of each request to a chat model."""

    text: str
    source: Source
    language: Language
    addressed: bool = True
    trace_id: str = field(default_factory=new_id)
    conversation: str = ""
    decider: Literal["commands", "chat"] = "commands"
    process_id: int = field(default_factory=os.getpid)
    started_at: float = field(default_factory=time.time)
    seconds: float = 0.0
    outcome: Outcome | Literal["running"] = "running"
    answer: str = ""
    memories: list[str] = field(default_factory=list)
    requests: list[dict[str, Any]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)


Record = TypeVar("Record", Run, Step)


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run: Run) -> None:
        with self._database.write(durable=False) as connection:
            _insert(connection, "runs", _to_row(run))

    def update(self, run: Run) -> None:
        row = _to_row(run)
        assignments = ", ".join(f"{column} = :{column}" for column in row if column != "trace_id")
        with self._database.write(durable=False) as connection:
            connection.execute(f"UPDATE runs SET {assignments} WHERE trace_id = :trace_id", row)

    def save_steps(self, *steps: Step) -> None:
        """A run that was erased meanwhile stays erased."""
        with self._database.write(durable=False) as connection:
            for step in steps:
                if connection.execute("SELECT 1 FROM runs WHERE trace_id = ?", [step.trace_id]).fetchone():
                    _insert(connection, "steps", _to_row(step))

    def get(self, trace_id: str) -> Run:
        """Any unique start of the id will do."""
        found = self._select("trace_id >= ?1 AND trace_id < ?1 || 'z'", [trace_id], limit=2)
        if len(found) != 1:
            problem = "Several runs start with" if found else "No run has the id"
            raise AssistantError(f"{problem} '{trace_id}'. 'assistant trace list' shows them.")
        return found[0]

    def recent(self, limit: int = 50, *, search: str = "", conversation: str = "") -> list[Run]:
        """Newest first. Every word of `search` is in the instruction or the answer."""
        terms = search.lower().split()
        conditions = ["instr(lower(text || ' ' || answer), ?)"] * len(terms)
        if conversation:
            conditions.append("conversation = ?")
            terms.append(conversation)
        return self._select(" AND ".join(conditions) or "1", terms, limit)

    def existing(self, trace_ids: Iterable[str]) -> set[str]:
        with self._database.read() as connection:
            query = "SELECT trace_id FROM runs WHERE trace_id IN (SELECT value FROM json_each(?))"
            return {row[0] for row in connection.execute(query, [json.dumps(list(trace_ids))])}

    def unfinished(self) -> list[Run]:
        return self._select("outcome = 'running'", [], limit=-1)

    def waiting_steps(self) -> list[Step]:
        """Oldest first."""
        with self._database.read() as connection:
            return _read(connection, Step, "status = 'waiting' ORDER BY updated_at, rowid", [])

    def claim_waiting(self, step: Step) -> bool:
        """Stores the verdict on a waiting step, unless another process was first."""
        with self._database.write() as connection:
            if not connection.execute("SELECT 1 FROM steps WHERE id = ? AND status = 'waiting'", [step.id]).fetchone():
                return False
            self.save_steps(step)
            return True

    def expire(self, before: float) -> None:
        with self._database.write(durable=False) as connection:
            connection.execute("DELETE FROM runs WHERE started_at < ?", [before])

    def erase_quoting(self, texts: Iterable[str], *, also: Iterable[str] = ()) -> None:
        """Deletes the runs that quote any of the texts, in any case or punctuation, and those named in `also`."""
        quotes = [_spaced(text) for text in texts if words(text)]

        def quoted(stored: str) -> bool:
            spaced = _spaced(stored.replace("\\n", " "))
            # A trace that quotes "the password is tulip42" has only "the password is [redacted]".
            return any(quote in spaced for quote in quotes) or (
                " redacted " in spaced
                and any(
                    f"{quote[:end]} redacted " in spaced
                    for quote in quotes
                    for end in range(1, len(quote))
                    if quote[end] == " "
                )
            )

        with self._database.write() as connection:
            connection.conn.create_function("quoted", 1, quoted)
            connection.execute(
                """DELETE FROM runs WHERE trace_id IN (SELECT value FROM json_each(?))
                       OR quoted(text || ' ' || answer || memories)
                       OR trace_id IN (SELECT trace_id FROM steps WHERE quoted(args || result || data))""",
                [json.dumps(list(also))],
            )

    def _select(self, condition: str, parameters: Sequence[Any], limit: int) -> list[Run]:
        with self._database.read() as connection:
            found = _read(
                connection, Run, f"{condition} ORDER BY started_at DESC LIMIT ?", [*parameters, min(limit, sys.maxsize)]
            )
            runs = {run.trace_id: run for run in found}
            of_these = "trace_id IN (SELECT value FROM json_each(?)) ORDER BY rowid"
            for step in _read(connection, Step, of_these, [json.dumps(list(runs))]):
                runs[step.trace_id].steps.append(step)
        return found


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _insert(connection: Connection, table: str, row: dict[str, Any]) -> None:
    # sqlite-utils' own upsert inspects the table on every call, which costs more than the write.
    updates = ", ".join(f"{column} = excluded.{column}" for column in row)
    values = ", ".join(f":{column}" for column in row)
    connection.execute(
        f"INSERT INTO {table} ({', '.join(row)}) VALUES ({values}) ON CONFLICT DO UPDATE SET {updates}", row
    )


def _to_row(record: Run | Step) -> dict[str, Any]:
    row = {each.name: getattr(record, each.name) for each in fields(record) if each.name != "steps"}
    return row | {name: json.dumps(row[name], ensure_ascii=False, default=str) for name in _JSON_COLUMNS & row.keys()}


def _read(connection: Connection, kind: type[Record], condition: str, parameters: Sequence[Any]) -> list[Record]:
    """Column by column, which is several times faster than row by row. Each instruction reads its conversation."""
    wanted = [each for each in fields(kind) if each.name != "steps"]
    query = f"SELECT {', '.join(each.name for each in wanted)} FROM {kind.__name__}s WHERE {condition}"
    columns = list(zip(*connection.execute(query, parameters), strict=True))
    return list(map(kind, *map(_decoded, wanted, columns))) if columns else []


def _decoded(kind: Field[Any], column: Sequence[Any]) -> Any:
    if kind.name in _JSON_COLUMNS:
        return json.loads(f"[{','.join(column)}]")
    return map(bool, column) if kind.type is bool else column

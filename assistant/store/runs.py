"""Runs and their steps: the conversation, the trace, and the state that a run resumes from."""

import json
import secrets
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import Field, asdict, dataclass, field, fields
from enum import StrEnum
from typing import Any, Literal, TypeVar

from assistant.errors import AssistantError
from assistant.events import Outcome, Source
from assistant.locales import Language
from assistant.store.database import Connection, Database

_JSON_COLUMNS = {"args", "data", "sources", "memories", "requests"}


class State(StrEnum):
    """Where a step stands. Events and traces show the coarser `Step.status`."""

    PLANNED = "planned"
    INCOMPLETE = "incomplete"  # It lacks an argument, which the user is asked for.
    WAITING = "waiting"  # It lacks approval.
    RUNNING = "running"  # In a stored run that no process works on, a crash cut it off.

    SUCCESS = "success"
    CHANGED = "changed"
    FOUND_NOTHING = "found_nothing"

    ERROR = "error"
    NOTHING_TO_CHANGE = "nothing_to_change"
    # Its function never ran. The second line of its result is for the chat model.
    REFUSED = "refused"
    UNKNOWN_TOOL = "unknown_tool"
    # A change that was cut off may or may not have happened.
    FAILED_MIDWAY = "failed_midway"
    CANCELED_MIDWAY = "canceled_midway"

    ASKED = "asked"  # Its data has `asks_for`, the argument that takes the reply, or the `choices` to pick from.
    SKIPPED = "skipped"
    DENIED = "denied"
    CANCELED = "canceled"


TO_RUN = (State.PLANNED, State.RUNNING)
UNSETTLED = (*TO_RUN, State.INCOMPLETE, State.WAITING)
NOTHING_FOUND = (State.FOUND_NOTHING, State.NOTHING_TO_CHANGE)
NOT_STARTED = (State.REFUSED, State.UNKNOWN_TOOL)
OUTCOME_UNKNOWN = (State.FAILED_MIDWAY, State.CANCELED_MIDWAY)

_STATUS = {
    **dict.fromkeys((State.CHANGED, State.FOUND_NOTHING), State.SUCCESS),
    **dict.fromkeys((State.NOTHING_TO_CHANGE, *NOT_STARTED, State.FAILED_MIDWAY), State.ERROR),
    State.CANCELED_MIDWAY: State.CANCELED,
    State.ASKED: State.SKIPPED,
}


class Standing(StrEnum):
    """How surely a text was meant for the assistant. `assistant.addressing` says what each allows."""

    ADDRESSED = "addressed"
    REPLY = "reply"
    FOLLOW_UP = "follow-up"
    ALONE = "alone"
    OVERHEARD = "overheard"
    # Stored by 0.1.0, which took any talk after a question as addressed.
    UNKNOWN = "unknown"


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
    state: State = State.PLANNED
    approved: bool = False
    result: str = ""
    data: Any = None
    sources: list[str] = field(default_factory=list)
    partial: bool = False
    outside_text: bool = False
    updated_at: float = 0.0
    seconds: float = 0.0

    @property
    def status(self) -> str:
        """Once it is settled: success, error, skipped, denied or canceled."""
        return _STATUS.get(self.state, self.state).value


@dataclass
class Run:
    """One instruction. `requests` has the model, tokens and seconds of each request to a chat model."""

    text: str
    source: Source
    language: Language
    # It may do anything: it was addressed, or answers a question of a run that was.
    addressed: bool = True
    standing: Standing = Standing.ADDRESSED
    trace_id: str = field(default_factory=new_id)
    conversation: str = ""
    decider: str = "commands"
    # The process that works on it. Ids are reused, so the time of its start goes with it.
    process_id: int = 0
    process_started_at: float = 0.0
    started_at: float = field(default_factory=time.time)
    seconds: float = 0.0
    outcome: Outcome | Literal["running"] = "running"
    answer: str = ""
    memories: list[str] = field(default_factory=list)
    requests: list[dict[str, Any]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def is_typed(self) -> bool:
        return self.source != "voice"

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"steps": [asdict(step) | {"status": step.status} for step in self.steps]}


Record = TypeVar("Record", Run, Step)


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run: Run) -> None:
        with self._database.write(durable=False) as connection:
            _insert(connection, "runs", _to_row(run))
            self.save_steps(*run.steps)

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
            return _read(connection, Step, "state = 'waiting' ORDER BY updated_at, rowid", [])

    def claim_waiting(self, step: Step) -> bool:
        """Stores the verdict on a waiting step, unless another process was first."""
        with self._database.write() as connection:
            if not connection.execute("SELECT 1 FROM steps WHERE id = ? AND state = 'waiting'", [step.id]).fetchone():
                return False
            self.save_steps(step)
            return True

    def expire(self, before: float) -> None:
        with self._database.write(durable=False) as connection:
            connection.execute("DELETE FROM runs WHERE started_at < ?", [before])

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


def _insert(connection: Connection, table: str, row: dict[str, Any]) -> None:
    # sqlite-utils' own upsert inspects the table on every call, which costs more than the write.
    updates = ", ".join(f"{column} = excluded.{column}" for column in row)
    values = ", ".join(f":{column}" for column in row)
    connection.execute(
        f"INSERT INTO {table} ({', '.join(row)}) VALUES ({values}) ON CONFLICT DO UPDATE SET {updates}", row
    )


def _to_row(record: Run | Step) -> dict[str, Any]:
    row = {each.name: getattr(record, each.name) for each in fields(record) if each.name != "steps"}
    row |= {name: json.dumps(row[name], ensure_ascii=False, default=str) for name in _JSON_COLUMNS & row.keys()}
    # SQLite refuses the lone surrogates of an undecodable file name. Inside JSON, their escapes read back the same.
    return {
        name: each.encode(errors="backslashreplace").decode() if isinstance(each, str) else each
        for name, each in row.items()
    }


def _read(connection: Connection, kind: type[Record], condition: str, parameters: Sequence[Any]) -> list[Record]:
    """Column by column, which is several times faster than row by row. Each instruction reads its conversation."""
    wanted = [each for each in fields(kind) if each.name != "steps"]
    query = f"SELECT {', '.join(each.name for each in wanted)} FROM {kind.__name__}s WHERE {condition}"
    columns = list(zip(*connection.execute(query, parameters), strict=True))
    return list(map(kind, *map(_decoded, wanted, columns))) if columns else []


def _decoded(kind: Field[Any], column: Sequence[Any]) -> Any:
    if kind.name in _JSON_COLUMNS:
        return json.loads(f"[{','.join(column)}]")
    convert: Any = kind.type
    return map(convert, column) if convert in (bool, State, Standing) else column

"""The one stopwatch."""

from typing import Literal

from assistant import wording
from assistant.locales import Message
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool


@tool(effect="undoable")
def stopwatch(
    context: Context, action: Literal["start", "stop", "resume", "lap", "reset", "status"] = "status"
) -> Result:
    """A stopwatch. "stop" pauses it and tells the time; "start" begins at zero unless it is running."""
    now = context.now().timestamp()
    with context.database.read() as connection:
        watch = next(connection.query("SELECT * FROM stopwatch"), None)
    if not watch and action != "start":
        raise NothingFound(context.reply("timers.no_stopwatch"))
    watch = watch or {"seconds": 0, "started_at": None, "lap_from_seconds": 0}
    running = watch["started_at"] is not None
    seconds = watch["seconds"] + (now - watch["started_at"] if running else 0)
    elapsed, lap = (wording.duration(each, context.language) for each in (seconds, seconds - watch["lap_from_seconds"]))
    if action == "status" or action in ({"start", "resume"} if running else {"stop", "lap"}):
        state = "timers.stopwatch_status" if running else "timers.stopwatch_stop"
        return Result(context.reply(state, elapsed=elapsed), {"seconds": round(seconds)}, unchanged=True)
    changes: dict[str, dict[str, float | None]] = {
        "start": {"seconds": 0, "started_at": now, "lap_from_seconds": 0},
        "stop": {"seconds": seconds, "started_at": None},
        "resume": {"started_at": now},
        "lap": {"lap_from_seconds": seconds},
    }
    said = Message(f"timers.stopwatch_{action}", elapsed=elapsed, lap=lap)
    with context.undoable(said) as change:
        if action == "reset":
            change.delete("stopwatch", watch["id"])
        elif "id" in watch:
            change.update("stopwatch", watch["id"], changes[action])
        else:
            change.insert("stopwatch", changes[action])
    return Result(context.tell(said))

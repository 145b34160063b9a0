import json
import shutil
from datetime import datetime
from zoneinfo import ZoneInfo

from assistant.store import database as module
from assistant.store.database import Database
from support.everyday import Tools


def test_old_alarms_follow_the_clock_and_old_changes_undo(settings, tmp_path, monkeypatch):
    """The alarm was set in Tokyo, and the machine is somewhere else when it is upgraded."""
    for script in sorted(module._MIGRATIONS_FOLDER.glob("*.sql"))[:7]:
        shutil.copy(script, tmp_path)
    due_at = datetime(2030, 3, 6, 7, tzinfo=ZoneInfo("Asia/Tokyo")).timestamp()
    with monkeypatch.context() as old:
        old.setattr(module, "_MIGRATIONS_FOLDER", tmp_path)
        with (database := Database(settings.database_path)).write() as connection:
            row = {"due_at": due_at, "anchor": "2030-03-06T07:00:00", "language": "en"}
            connection["reminders"].insert_all(
                [row | {"text": "alarm", "repeat": "FREQ=DAILY"}, row | {"text": "call", "repeat": ""}]
            )
            connection["lists"].insert({"name": "to-do", "used_at": 0})
            connection["list_items"].insert({"id": 2, "list_id": 1, "text": "tax"})
            removed = {
                "table_name": "list_items",
                "row_id": 1,
                "before": json.dumps({"id": 1, "list_id": 1, "text": "rent"}),
            }
            connection["journal"].insert({"change": 1, "label": "Removed rent."} | removed)
        database.close()
    tools = Tools(settings, Database(settings.database_path))
    assert tools.reminder_list() == "Reminder at 23:00 tomorrow: call\nAlarm at 07:00 on Wednesday 6 March (every day)"
    assert tools.undo() == "Undid this: Removed rent."
    assert tools.list_show() == "The to-do list has rent and tax."

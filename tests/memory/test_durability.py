import json
import resource
import signal
import stat
import subprocess
import sys

import pytest

from assistant.errors import AssistantError
from assistant.memory.facts import Memory
from assistant.store.database import Database


def start(*arguments):
    command = [sys.executable, "-m", "assistant", "memory", *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def check_integrity(database):
    with database.write() as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        connection.execute("INSERT INTO memories_words (memories_words, rank) VALUES ('integrity-check', 1)")


def test_writers_run_at_once_and_a_kill_loses_nothing_acknowledged(memory, database):
    writers = [start("add", "-") for _ in range(3)]
    for number, writer in enumerate(writers):
        writer.stdin.write("".join(f"shared fact {each}\nwriter {number} fact {each}\n" for each in range(500)))
        writer.stdin.flush()
    acknowledged = []
    for writer, lines in zip(writers, (3, 20, 41), strict=True):
        acknowledged += [writer.stdout.readline() for _ in range(lines)]
        writer.kill()
        acknowledged += writer.stdout.readlines()
        writer.communicate()
    stored = [fact.text for fact in memory.recent(-1)]
    assert {line.strip().partition(": ")[2] for line in acknowledged if line.endswith("\n")} <= set(stored)
    assert len(stored) == len(set(stored)) > 30
    assert stat.S_IMODE(database.path.stat().st_mode) == 0o600
    check_integrity(database)


def test_a_killed_import_is_searchable_and_resumes(cli, memory, database, tmp_path):
    path = tmp_path / "many.jsonl"
    path.write_text("\n".join(json.dumps({"text": f"parcel{number}"}) for number in range(600)))
    with start("import", path) as importer:
        assert importer.stdout.readline().startswith("Imported 600")
        importer.kill()
    assert memory.search("parcel599", 1)[0].text == "parcel599"
    assert cli("memory", "import", path).stdout == "Imported 0; 600 already known.\n"
    with database.read() as connection:
        assert connection["memories_vectors"].count == 600
    check_integrity(database)


def test_a_write_that_the_disk_refuses_is_one_line_and_loses_nothing(cli, memory, database):
    kept = memory.add("the spare key is with the neighbour").fact
    database.close()

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    lines = "\n".join(json.dumps({"text": f"fact {number} " * 40}) for number in range(2000))
    result = cli("memory", "import", input=lines, preexec_fn=limit_file_size)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "disk space" in result.stderr
    assert memory.recent() == [kept]
    check_integrity(database)


def test_a_full_database_still_answers(memory, database):
    for number in range(30):
        memory.add(f"parcel{number} is in the shed")
    with database.read() as connection:
        connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(AssistantError, match="disk space"):
        memory.add("long " * 3000)
    assert [fact.text for fact in memory.relevant("where is parcel7")] == ["parcel7 is in the shed"]


@pytest.mark.parametrize("kept_bytes", [0, 4096])
def test_a_damaged_database_is_left_untouched(memory, database, kept_bytes):
    memory.add("I live in Leeds")
    database.close()
    whole = database.path.read_bytes()
    damaged = whole[:kept_bytes].ljust(len(whole), b"\xa5")
    database.path.write_bytes(damaged)
    with pytest.raises(AssistantError, match="damaged"):
        Memory(Database(database.path)).add("I live in York")
    assert database.path.read_bytes() == damaged

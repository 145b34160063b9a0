import random
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from assistant.errors import AssistantError
from assistant.memory.facts import Memory
from assistant.service.instance import keeping_stopped
from assistant.store import backup
from assistant.store.backup import back_up, restore
from assistant.store.database import Database
from support.extending import talking
from support.old_home import CONFIG, write_old_home

FILES = {
    "config.toml": "speak = false\n",
    "tools/mine/__init__.py": "",
    "phrases/en.toml": "# mine\n",
    "meetings/周会 1.md": "# Minutes\n",
}


def contents(home):
    return {str(path.relative_to(home)): path.read_bytes() for path in home.rglob("*") if path.is_file()}


def remembered(home):
    with closing(Database(home / "assistant.db")) as database:
        return [fact.text for fact in Memory(database).recent()]


def fill(home, fact, files):
    with closing(Database(home / "assistant.db")) as database:
        Memory(database).add(fact)
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding="utf-8")


@pytest.fixture
def saved(tmp_path):
    fill(tmp_path / "first", "the gate code is 5520", FILES)
    back_up(tmp_path / "first", tmp_path / "saved.zip", without=tmp_path / "models")
    return tmp_path / "saved.zip"


async def test_a_running_assistant_is_backed_up_whole_and_privately(cli, home, tmp_path):
    fill(home, "the gate code is 5520", FILES)
    async with talking() as talk:
        await talk.run("remember", text="the bins go out on Tuesday")
        assert cli("backup", tmp_path / "saved.zip").returncode == 0
    shutil.rmtree(home)
    assert cli("restore", tmp_path / "saved.zip").returncode == 0
    assert remembered(home) == ["the bins go out on Tuesday", "the gate code is 5520"]
    assert {name: (home / name).read_text(encoding="utf-8") for name in FILES} == FILES
    made = [tmp_path / "saved.zip", home, *(path for path in home.rglob("*") if path.suffix != ".lock")]
    assert not [path for path in made if path.stat().st_mode & 0o077]


def test_neither_command_overwrites_unasked(cli, home, saved):
    fill(home, "Anna likes tulips", {"config.toml": "sounds = false\n", "tools/newer.py": ""})
    archive = saved.read_bytes()
    assert cli("backup", saved).returncode == 1 and saved.read_bytes() == archive
    refused = cli("restore", saved)
    assert refused.returncode == 1 and "config.toml" in refused.stderr and remembered(home) == ["Anna likes tulips"]
    assert cli("restore", saved, input="y\n").returncode == 0
    assert remembered(home) == ["the gate code is 5520"] and (home / "tools/newer.py").exists()
    assert b"tulips" not in b"".join(contents(home).values())


def test_nothing_is_restored_under_a_running_assistant(cli, home, saved):
    with keeping_stopped(home):
        assert "is running" in cli("restore", saved, "--yes").stderr
    assert not (home / "assistant.db").exists()


def test_an_unused_database_is_replaced_without_a_question_and_stays_open(home, database, saved):
    assert not Memory(database).recent()
    restore(saved, home, lambda names: False)
    assert [fact.text for fact in Memory(database).recent()] == ["the gate code is 5520"]


def test_a_damaged_database_is_replaced(home, saved):
    home.mkdir()
    (home / "assistant.db").write_bytes(b"no database" * 1000)
    restore(saved, home, lambda names: names == ["assistant.db"])
    assert remembered(home) == ["the gate code is 5520"]


def test_a_home_of_the_first_version_is_backed_up_untouched(home, folder, tmp_path):
    write_old_home(home, folder)
    before = contents(home)
    back_up(home, tmp_path / "saved.zip", without=tmp_path / "models")
    assert contents(home) == before
    (tmp_path / "new").mkdir()
    restore(tmp_path / "saved.zip", tmp_path / "new", lambda names: False)
    assert "I moved to York" in remembered(tmp_path / "new")
    assert (tmp_path / "new/config.toml").read_text() == CONFIG


def test_links_are_followed_but_not_in_circles_and_models_are_left_out(home, tmp_path):
    fill(home, "a fact", {"models/big.bin": "weights", "../dotfiles/mine.py": "# mine"})
    (home / "tools").symlink_to(tmp_path / "dotfiles")
    (tmp_path / "dotfiles/again").symlink_to(tmp_path / "dotfiles")
    for _ in range(2):
        back_up(home, home / "saved.zip", without=home / "models")
    with zipfile.ZipFile(home / "saved.zip") as archive:
        assert archive.namelist()[1:] == ["home/assistant.db", "home/tools/mine.py"]


def test_a_damaged_backup_is_refused_unless_all_its_files_are_whole(home, saved):
    fill(home, "Anna likes tulips", {"config.toml": "sounds = false\n"})
    before, whole, chooser = contents(home), saved.read_bytes(), random.Random(1)
    flips = [chooser.randrange(len(whole)) for _ in range(15)] + [len(whole) - back for back in range(1, 420, 5)]
    damaged = [whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :] for place in flips]
    for data in [b"", b"text", whole[: len(whole) // 2], *damaged]:
        saved.write_bytes(data)
        asked = []
        with pytest.raises(AssistantError):
            restore(saved, home, asked.append)
        assert asked in ([], [["config.toml", "assistant.db"]]) and contents(home) == before


def test_a_newer_backup_is_refused(home, tmp_path):
    fill(home, "a fact", {})
    with closing(sqlite3.connect(home / "assistant.db")) as connection, connection:
        connection.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('assistant', '999_later')")
    back_up(home, tmp_path / "saved.zip", without=tmp_path / "models")
    with pytest.raises(AssistantError, match="newer Assistant"):
        restore(tmp_path / "saved.zip", home, lambda names: True)


def test_a_name_that_leaves_the_home_is_refused(home, saved, tmp_path):
    home.mkdir()
    with zipfile.ZipFile(saved, "a") as archive:
        archive.writestr("home/../../../outside.txt", "text")
    with pytest.raises(AssistantError, match="damaged"):
        restore(saved, home, lambda names: True)
    assert not contents(home) and not (tmp_path / "outside.txt").exists()


def test_a_restore_that_fails_halfway_puts_everything_back(home, saved):
    fill(home, "Anna likes tulips", {"config.toml": "sounds = false\n", "tools": "a file where a folder belongs"})
    before = contents(home)
    with pytest.raises(OSError):
        restore(saved, home, lambda names: True)
    assert contents(home) == before


def test_the_limit_is_named(home, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(backup, "MAX_FILES", 3)
    home.mkdir()
    with pytest.raises(AssistantError, match="3 files"):
        back_up(tmp_path / "first", tmp_path / "other.zip", without=tmp_path / "models")
    with pytest.raises(AssistantError, match="3 files"):
        restore(saved, home, lambda names: True)

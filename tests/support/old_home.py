"""A home as version 0.1.0 left it, with a row in every table."""

import sqlite3
from contextlib import closing
from pathlib import Path

CONFIG = '# Mine\nmode = "wake"\nwake_words = ["jarvis"]\ntrace_days = 0\n'


def write_old_home(home, papers):
    home.mkdir()
    (papers / "boiler.md").write_text("# Boiler\n\nThe boiler is serviced every October.\n")
    (home / "config.toml").write_text(CONFIG)
    dump = (Path(__file__).parent / "home-0.1.0.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(home / "assistant.db")) as connection:
        connection.executescript(dump.replace("{papers}", str(papers)))

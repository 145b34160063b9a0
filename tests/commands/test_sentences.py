"""Whole sentences and the exact calls that they yield, from the tables beside this file."""

from pathlib import Path

import pytest

TABLES = [Path(__file__).with_name(f"{language}.txt").read_text(encoding="utf-8") for language in ("en", "zh")]
ROWS = [line.split(" =>") for table in TABLES for line in table.splitlines() if line and not line.startswith("#")]


@pytest.mark.parametrize(("said", "calls"), ROWS, ids=range(len(ROWS)))
def test_sentence(understand, said, calls):
    assert understand(*said.removeprefix("~").split(" >> "), overheard=said.startswith("~")) == calls.strip(), said

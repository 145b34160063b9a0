from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from assistant.commands.parser import Parser
from assistant.config import Settings
from assistant.tools.loading import load_registry

# A Wednesday.
NOW = datetime(2027, 3, 10, 10, 0, tzinfo=ZoneInfo("America/New_York"))


@pytest.fixture(scope="session")
def now():
    return NOW


@pytest.fixture(scope="session")
def plain_settings(tmp_path_factory):
    return Settings(home=tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def registry(plain_settings):
    return load_registry(plain_settings, pytest.fail)


@pytest.fixture(scope="session")
def parser(plain_settings, registry):
    return Parser(plain_settings, registry, report=pytest.fail)


@pytest.fixture(scope="session")
def understand(parser):
    """The calls for the last of these turns, written as in the tables: `tool key=value; key=value & tool`."""

    def run(*turns, overheard=False, now=NOW):
        calls = []
        for text in turns:
            calls = parser.parse(text, now, previous=calls, overheard=overheard)
        return " & ".join(map(_written, calls))

    return run


def _written(call):
    values = {key: "+".join(value) if isinstance(value, list) else value for key, value in call.args.items()}
    arguments = "; ".join(f"{key}={value}" for key, value in sorted(values.items()))
    return f"{call.tool} {arguments}".strip().replace("2027-", "")

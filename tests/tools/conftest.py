import pytest

from support.everyday import Tools


@pytest.fixture
def tools(settings, database):
    return Tools(settings, database)

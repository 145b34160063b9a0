"""Fixtures for memories and documents."""

import pytest

from assistant.documents.library import Documents
from assistant.errors import AssistantError
from assistant.memory.erasing import Eraser
from assistant.memory.facts import Memory
from assistant.retrieval import encoders


def forget(database, ids):
    memory = Memory(database)
    eraser = Eraser(database, memory)
    eraser.erase(eraser.memories(map(memory.get, ids)))


@pytest.fixture
def memory(database):
    return Memory(database)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "papers").mkdir()
    return (tmp_path / "papers").resolve()


@pytest.fixture
def documents(database, folder):
    documents = Documents(database)
    documents.folders.add(folder)
    return documents


@pytest.fixture
def no_models(monkeypatch):
    """As on a machine that has never been online."""

    def refuse(name, progress):
        raise AssistantError(f"Cannot download {name}.")

    monkeypatch.setattr(encoders, "ensure", refuse)

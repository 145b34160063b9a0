import os
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant.tools.definition import NothingFound

# Each file's age in days, and its size.
FILES = {
    "Downloads/invoice-march.PDF": (1, 2_000),
    "Downloads/ubuntu.iso": (30, 1_500_000),
    "Downloads/ticket.pdf": (0, 10),
    "Documents/Jobs/Re\u0301sume\u0301 2030.docx": (9, 10),
    "Documents/Jobs/myCV.odt": (400, 10),
    "Documents/TravelPolicies.md": (3, 10),
    "Documents/2029年度预算.xlsx": (6, 10),
    "Pictures/Screenshot from 2030-03-02.png": (2, 10),
    "Pictures/cat.png": (1, 10),
    "code/opencv.txt": (5, 10),
    "code/node_modules/resume/resume.js": (0, 10),
    ".cache/resume.pdf": (1, 10),
}


@pytest.fixture
def find(tools, tmp_path, monkeypatch):
    user = tmp_path / "user"
    for name, (days, size) in FILES.items():
        (path := user / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"x" * size)
        os.utime(path, (changed := (tools.now - timedelta(days=days)).timestamp(), changed))
    for variable in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(user))
    return lambda **args: [Path(each["path"]).name for each in tools.result("file_find", **args).data]


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"kind": "PDFs", "folder": "downloads", "since": "2030-03-03", "until": "2030-03-03"}, ["invoice-march.PDF"]),
        ({"kind": "pdf"}, ["ticket.pdf", "invoice-march.PDF"]),
        ({"name": "my resume file"}, ["Re\u0301sume\u0301 2030.docx"]),
        ({"name": "CV"}, ["myCV.odt"]),
        ({"name": "travel policy"}, ["TravelPolicies.md"]),
        ({"name": "march invoices"}, ["invoice-march.PDF"]),
        ({"name": "ticket.pdf"}, ["ticket.pdf"]),
        ({"name": "预算", "kind": "表格", "folder": "文档"}, ["2029年度预算.xlsx"]),
        ({"kind": "screenshot"}, ["Screenshot from 2030-03-02.png"]),
        ({"kind": ".iso"}, ["ubuntu.iso"]),
        ({"kind": "folder", "name": "jobs"}, ["Jobs"]),
        ({"folder": "my Code folder"}, ["opencv.txt"]),
        ({"folder": "Downloads", "order": "largest"}, ["ubuntu.iso", "invoice-march.PDF", "ticket.pdf"]),
        ({"kind": "files", "until": "2029-12-31"}, ["myCV.odt"]),
    ],
)
def test_by_name_kind_and_age(find, args, expected):
    assert find(**args) == expected


def test_the_answer_gives_place_size_and_day(find, tools):
    assert tools.file_find(name="invoice") == "I found one:\n~/Downloads/invoice-march.PDF (2 kB, changed yesterday)"
    with pytest.raises(NothingFound, match="no folder 'Attic'"):
        find(folder="Attic")


def test_links_give_no_circle_and_no_file_twice(find, tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "disk" / "ticket-old.pdf").touch()
    for name, target in {"Other": "disk", "Again": "user/Downloads", "Up": ".", "ticket-broken": "gone"}.items():
        (Path.home() / name).symlink_to(tmp_path / target)
    assert sorted(find(name="ticket")) == ["ticket-old.pdf", "ticket.pdf"]


def test_a_search_that_runs_out_of_time_says_so(find, monkeypatch):
    monkeypatch.setattr("assistant.tools.builtin.file_find.SEARCH_SECONDS", -1)
    with pytest.raises(NothingFound, match="stopped looking"):
        find(name="ticket")


async def test_a_name_that_is_not_text_is_still_found(find, start):
    (Path.home() / os.fsdecode(b"lease \xff.pdf")).touch()
    driver = await start()
    driver.assistant.run_tool("file_find", {"name": "lease"})
    assert "~/lease " in await driver.reply()
    assert driver.outcome == "done"


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("abesyiAZéß09 -_.()预算", min_size=1, max_size=12).filter(lambda name: name[0].isalnum()))
def test_any_file_is_found_by_its_own_name(find, name):
    (folder := Path.home() / "only").mkdir(exist_ok=True)
    (folder / name).touch()
    try:
        assert find(name=name, folder="only") == [name]
    finally:
        (folder / name).unlink()

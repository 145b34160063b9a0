import json
import os
from pathlib import Path

import pytest

from assistant.app import Assistant
from assistant.documents import folders
from assistant.documents.folders import Report
from assistant.events import Answer, ToolResult

HANDBOOK = """# Holidays
Full-time staff get 27 days of paid leave a year. Ask your manager two weeks ahead.
# Boiler
If the display shows F22, the pressure is too low. Open the two grey valves.
# 体检
公司每年十月组织一次免费体检，地点在市第一医院。
"""


def names(passages):
    return [Path(passage.path).name for passage in passages]


@pytest.mark.parametrize(
    ("question", "heading"),
    [("How many vacation days do I get?", "Holidays"), ("what does F22 mean", "Boiler"), ("医院", "体检"),
     ("锅炉压力太低怎么办", "Boiler"), ("what is the capital of Australia?", None), ("怎么做红烧肉", None)],
)  # fmt: skip
def test_a_question_finds_its_section_or_nothing(documents, folder, question, heading):
    (folder / "handbook.md").write_text(HANDBOOK, encoding="utf-8")
    assert [passage.heading for passage in documents.relevant(question, 1)] == ([heading] if heading else [])


@pytest.mark.parametrize(
    ("name", "content", "answered", "unanswered"),
    [
        ("a.csv", "name,phone\nRaj Shah,555-0102\n", "what is Raj's phone number", "what is Tom's phone number"),
        ("a.md", "# Kettle\n## Warranty\n24 months.", "how long is the warranty", "how long is the toaster warranty"),
        ("a.txt", "出差住宿每晚不超过500元，餐补每天100元。", "住宿标准是多少", "年假有几天"),
    ],
)
def test_a_passage_about_another_thing_is_no_answer(documents, folder, name, content, answered, unanswered):
    (folder / name).write_text(content, encoding="utf-8")
    assert (names(documents.relevant(answered, 1)), documents.relevant(unanswered)) == ([name], [])


def test_only_what_changed_is_read_and_embedded_again(documents, folder):
    for name in ("kept.md", "edited.md", "deleted.md"):
        (folder / name).write_text(HANDBOOK, encoding="utf-8")
    documents.warm()
    assert documents.folders.refresh() == Report(unchanged=3)
    (folder / "edited.md").write_text(HANDBOOK.replace("27", "30 or more"), encoding="utf-8")
    (folder / "deleted.md").unlink()
    assert documents.folders.refresh() == Report(indexed=1, unchanged=1, removed=1)
    with documents._database.read() as connection:
        assert (connection["passages"].count, connection["passages_vectors"].count) == (6, 5)


def test_a_search_never_quotes_an_outdated_file(no_models, documents, folder):
    path = folder / "a.txt"
    path.write_text("the gate code is 1")
    assert [passage.text for passage in documents.search("gate")] == ["the gate code is 1"]
    path.write_text("the gate code is 22")
    assert [passage.text for passage in documents.search("gate")] == ["the gate code is 22"]
    path.write_text("too large to read in passing " * 20_000)
    assert documents.search("gate") == documents.read("a.txt", 0, 5) == []


def test_nothing_leads_out_of_the_folder(no_models, documents, folder, tmp_path):
    outside = tmp_path / "papers-private"
    outside.mkdir()
    (outside / "secret.txt").write_text("walrus outside")
    for name in ("own.txt", "swapped.txt", ".hidden.txt"):
        (folder / name).write_text("walrus inside")
    documents.folders.refresh()
    (folder / "swapped.txt").unlink()
    for name, target in {"swapped.txt": outside / "secret.txt", "more": outside, "loop": folder}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.txt")
    assert len(documents.folders.refresh().skipped) == 2
    assert names(documents.search("walrus")) == names(documents.read("own.txt", 0, 5)) == ["own.txt"]
    for source in (
        outside / "secret.txt",
        folder / ".." / outside.name / "secret.txt",
        "more/secret.txt",
        "swapped.txt",
        "",
    ):
        assert documents.read(str(source), 0, 5) == []


def test_a_folder_that_is_away_keeps_its_index(no_models, documents, folder):
    (folder / "a.txt").write_text("walrus")
    documents.folders.refresh()
    away = folder.rename(folder.with_name("away"))
    assert (list(documents.folders.refresh().skipped), documents.search("walrus")) == ([str(folder)], [])
    away.rename(folder)
    assert documents.folders.refresh() == Report(unchanged=1)


def test_removing_a_folder_keeps_one_inside_it(no_models, documents, folder):
    (folder / "inner").mkdir()
    for name in ("a.txt", "inner/b.txt"):
        (folder / name).write_text("walrus")
    documents.folders.add(folder / "inner")
    assert sorted(names(documents.search("walrus"))) == ["a.txt", "b.txt"]
    documents.folders.remove(folder)
    assert names(documents.search("walrus")) == ["b.txt"]


def test_the_commands(cli, folder, home):
    (folder / "handbook.md").write_text(HANDBOOK, encoding="utf-8")
    (folder / "broken.pdf").write_text("not a PDF")
    added = cli("docs", "add", folder)
    assert (added.returncode, added.stdout) == (0, "Files: 1 indexed, 0 unchanged, 0 removed, 1 skipped.\n")
    assert "broken.pdf" in added.stderr and "broken.pdf" in cli("docs", "list").stdout
    [found] = json.loads(cli("docs", "search", "vacation", "--json", "--limit", "1").stdout)
    assert found["path"] == str(folder / "handbook.md") and "27 days" in found["text"]
    assert cli("docs", "remove", folder).returncode == 0
    assert not any(b"valve" in path.read_bytes() for path in home.iterdir() if path.is_file())
    assert "is not a folder" in cli("docs", "add", folder / "nowhere").stderr


async def test_the_tools_give_extracts_then_passages_with_sources(no_models, settings, documents, folder):
    filler = "Nothing much happens in this sentence. "
    (folder / "log.md").write_text(f"# Week\n{filler * 10}The walrus came on Friday. {filler * 90}")
    source, events = f"{folder / 'log.md'} # Week", []
    async with Assistant(settings) as assistant:
        assistant.events.subscribe(events.append)
        calls = [
            ("docs_search", {"query": "walrus"}),
            ("docs_read", {"source": source}),
            ("docs_search", {"query": "yak"}),
        ]
        for name, args in calls:
            assistant.run_tool(name, args)
            await assistant.idle()
    found, passages, nothing = [event for event in events if isinstance(event, ToolResult)]
    answer = next(event for event in events if isinstance(event, Answer))
    assert "The walrus came" in found.data[0]["extract"] and len(found.data[0]["extract"]) < 250
    assert answer.sources == [source] and answer.text.endswith(source) and "walrus" in answer.text
    assert len(passages.data["passages"]) == 4 and passages.data["next_passage"]
    assert "nothing" in nothing.result


def test_a_file_that_an_older_version_read_is_read_again(no_models, documents, database, folder, monkeypatch):
    (folder / "a.csv").write_text("Ann Lee,Hull\nBo Ng,Ely")
    documents.folders.refresh()
    with database.write() as connection:
        connection.execute("UPDATE documents SET stamp = substr(stamp, 1, length(stamp) - 2)")
        connection.execute("UPDATE passages SET text = 'Ann Lee: Bo Ng; Hull: Ely'")
    # As among many files, when a search has no time to read them all.
    monkeypatch.setattr(folders, "_QUICK_SECONDS", 0)
    assert [passage.text for passage in documents.search("Ely")] == ["Bo Ng; Ely"]
    assert documents.folders.refresh() == Report(unchanged=1)

import json

from assistant.models.cache import folder_of
from assistant.models.integrity import record_sizes


def test_a_bare_pull_asks_for_all_that_the_defaults_need(hub, cli):
    result = cli("models", "pull")
    assert result.returncode == 1
    failed = {line.split("'")[1] for line in result.stderr.splitlines()}
    for_text = {"embedder", "embedder-english", "reranker", "reader", "reader-large", "reranker-multilingual"}
    assert failed == {"parakeet", "tiny", "base", "small", "segmenter", *for_text}
    assert len(hub.requests) == 11


def test_a_wrong_name_stops_the_pull_before_any_download(hub, cli):
    assert "Did you mean 'small'?" in cli("models", "pull", "tiny", "smal").stderr
    assert hub.requests == []


def test_list_and_remove(hub, cli):
    folder_of("base").mkdir(parents=True)
    record_sizes(folder_of("base"))
    assert [each["name"] for each in json.loads(cli("models", "list", "--json").stdout) if each["cached"]] == ["base"]
    assert cli("models", "remove", "base", "tiny").stdout == "Removed base.\ntiny is not downloaded.\n"
    rows = [line.split()[:2] for line in cli("models").stdout.splitlines()[1:]]
    assert ["reranker-multilingual", "no"] in rows and "yes" not in dict(rows).values()

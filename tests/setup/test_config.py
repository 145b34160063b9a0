import json
import re
from pathlib import Path

import pytest

from assistant.config import FIELDS, Settings, load_settings

ROOT = Path(__file__).parents[2]


def test_set_get_and_unset_keep_the_rest_of_the_file(cli, home):
    home.mkdir()
    (home / "config.toml").write_text("# Mine.\nmode = 'wake'\n")
    assert cli("config", "set", "languages", "German, zh-CN").stdout == 'languages = ["de", "zh"]\n'
    assert cli("config", "get", "mode").stdout == "wake\n"
    assert cli("config", "unset", "mode").stdout == 'mode = "open"\n'
    assert (home / "config.toml").read_text() == '# Mine.\nlanguages = ["de", "zh"]\n'


@pytest.mark.parametrize(
    ("key", "value", "nearest"),
    [
        ("pause_second", "2", "pause_seconds"),
        ("mode", "wak", "wake"),
        ("model", "smal", "small"),
        ("language", "englsh", "english"),
        ("voice", "piper_en", "piper-en"),
        ("theme", "nordd", "nord"),
        ("enabled_packs", "suport", "support"),
    ],
)
def test_a_mistake_names_the_nearest_and_saves_nothing(cli, home, key, value, nearest):
    result = cli("config", "set", key, value)
    assert result.returncode == 1
    assert result.stderr.endswith(f"Did you mean '{nearest}'?\n")
    assert not (home / "config.toml").exists()


def test_an_unknown_key_in_the_file_can_be_removed(cli, home):
    home.mkdir()
    (home / "config.toml").write_text("mood = 'wake'\n")
    assert "Did you mean 'mode'" in cli("config").stderr
    assert cli("config", "unset", "mood").returncode == 0
    assert cli("config").returncode == 0


@pytest.mark.parametrize("typed", ["Wake", " wake.", "ｗａｋｅ"])
def test_a_choice_as_people_type_it(typed):
    assert load_settings({"mode": typed}).mode == "wake"


def test_a_relative_path_is_saved_whole(cli, tmp_path):
    (tmp_path / "mine.onnx").touch()
    cli("config", "set", "voice", "mine.onnx", cwd=tmp_path)
    assert load_settings().voice == str(tmp_path / "mine.onnx")


def test_secrets_are_saved_but_never_shown(cli):
    results = [
        cli("config", "set", "llm_key", "-", input="sk-secret\n"),
        cli("config", "set", "mcp_servers", '{"mail": {"env": {"TOKEN": "sk-secret"}}}'),
        cli("config", "get", "llm_key"),
        cli("config"),
        cli("config", "show", "--json"),
    ]
    assert load_settings().llm_key == "sk-secret"
    assert all(each.returncode == 0 and "sk-secret" not in each.stdout + each.stderr for each in results)
    assert json.loads(results[-1].stdout).keys() == FIELDS.keys()


def test_a_variable_that_wins_is_pointed_out(cli, monkeypatch):
    monkeypatch.setenv("ASSISTANT_MODE", "push")
    assert "ASSISTANT_MODE" in cli("config", "set", "mode", "wake").stderr


def test_the_manual_lists_every_setting_with_its_default():
    manual = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `([a-z_]+)` \| `(.*?)` \|", manual, re.MULTILINE))
    assert listed == {key: json.dumps(getattr(Settings(Path()), key), ensure_ascii=False) for key in FIELDS}

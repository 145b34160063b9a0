import subprocess

from assistant.models.cache import ensure
from support.chat_server import Status, call


def verdicts(result):
    return {line[6:18].strip(): (line[:6].strip(), line[18:]) for line in result.stdout.splitlines()}


def test_a_healthy_machine(cli, pulse, display, chat, monkeypatch):
    for name in ("tiny", "embedder", "embedder-english", "reranker", "reader", "reader-large", "reranker-multilingual"):
        ensure(name)
    for key, value in {"TRANSCRIBE_MODEL": "tiny", "PAUSE_SECONDS": "10", "LLM_URL": chat.url}.items():
        monkeypatch.setenv(f"ASSISTANT_{key}", value)
    chat.will(call("timer_start", seconds=60))
    with subprocess.Popen(["pacat", "-d", "mic", "/dev/urandom"]) as noise:
        result = cli("doctor", "--model", "tiny")
        noise.terminate()
    found = verdicts(result)
    assert [verdict for verdict, _ in found.values()] == ["ok"] * 8, result.stdout
    assert "####" in found["microphone"][1]
    assert "scripted (on this machine)" in found["chat model"][1]
    assert result.returncode == 0


def test_each_fault_has_its_remedy_and_nothing_is_downloaded(cli, home, pulse, chat, tmp_path, monkeypatch):
    (home / "tools").mkdir(parents=True)
    (home / "tools/mine.py").write_text("1 / 0")
    (home / "assistant.db").write_text("not a database, and long enough to have a header" * 5)
    monkeypatch.setenv("ASSISTANT_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("ASSISTANT_LLM_URL", chat.url)
    chat.will(Status(401))
    result = cli("doctor")
    found = verdicts(result)
    for check, verdict, remedy in [
        ("microphone", "FAIL", "Unmute"),
        ("models", "note", "assistant models pull"),
        ("speed", "note", "assistant models pull"),
        ("chat model", "FAIL", "ASSISTANT_LLM_KEY"),
        ("typing", "note", "DISPLAY"),
        ("tools", "FAIL", "assistant tools disable mine"),
        ("database", "FAIL", "Restore a backup"),
    ]:
        assert found[check][0] == verdict, result.stdout
        assert remedy in found[check][1]
    assert (result.returncode, result.stderr) == (1, "")
    assert not (tmp_path / "models").exists()

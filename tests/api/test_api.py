import json
import signal
import socket
import stat
import subprocess
import sys
import time

import httpx2
import openai
import psutil
import pytest
from openai.types.audio import TranscriptionDiarized

from assistant.api import feed as feed_module
from assistant.api.feed import Feed
from assistant.api.transcriptions import MAX_UPLOAD_BYTES, _read_form
from assistant.events import Alert, Held, Ignored, Instruction, Partial
from support.extending import served
from support.rigs import recording, wait_for
from support.voices import dialogue

TOOLS = """
import asyncio
from assistant import tool

@tool(approval="key", phrases=["launch the {name}"])
def launch(name: str): return f"Launched {name}."

@tool(phrases=["take forever"], timeout_seconds=900)
async def forever(): await asyncio.sleep(900)
"""


@pytest.fixture
def api(home):
    (home / "tools").mkdir(parents=True)
    (home / "tools" / "trial.py").write_text(TOOLS)
    with served("--model", "base") as api:
        yield api


def ask(api, text, wait=True):
    return api.client.post("/v1/instructions", json={"text": text, "wait": wait}).raise_for_status().json()


def follow(api, until, last_id="", **params):
    """Each event with its SSE id as "sse_id", up to the first for which `until` holds."""
    events = []
    with api.client.stream("GET", "/v1/events", params=params, headers={"Last-Event-ID": last_id}) as response:
        for line in response.iter_lines():
            if line.startswith("id: "):
                last_id = line[4:]
            elif line.startswith("data: "):
                events.append(json.loads(line[6:]) | {"sse_id": last_id})
                if until(events[-1]):
                    break
    return events


def test_a_stream_resumes_without_loss_or_repeats(api):
    trace_id = ask(api, "what is 6 times 7", wait=False)["trace_id"]
    whole = follow(api, lambda _: False, trace_id=trace_id)
    assert [each["type"] for each in whole] == ["instruction", "tool_call", "tool_result", "answer", "finished"]
    assert whole[0]["source"] == "api" and "42" in whole[3]["text"]
    assert follow(api, lambda _: False, whole[1]["sse_id"], trace_id=trace_id) == whole[2:]
    before_a_restart = follow(api, lambda _: False, "00000000-3", trace_id=trace_id)
    assert before_a_restart[0]["type"] == "gap" and before_a_restart[1:] == whole


def test_approving_denying_and_cancelling(api):
    for verdict, status in ((False, "denied"), (True, "success")):
        assert ask(api, "launch the kite")["events"][-1]["outcome"] == "approval"
        [step] = api.client.get("/v1/approvals").json()
        path = f"/v1/approvals/{step['id']}"
        assert api.client.post(path, json={"approved": "no"}).status_code == 400
        events = api.client.post(path, json={"approved": verdict, "wait": True}).json()["events"]
        assert [each["status"] for each in events if each["type"] == "tool_result"] == [status]
        assert api.client.post(path, json={"approved": True}).status_code == 404

    for text, state in (("take forever", "tool_call"), ("launch the kite", "finished")):
        run = {"trace_id": ask(api, text, wait=False)["trace_id"]}
        follow(api, lambda event, state=state: event["type"] == state, **run)
        assert api.client.post("/v1/cancel", json=run).status_code == 202
        assert follow(api, lambda _: False, **run)[-1]["outcome"] == "canceled"
    assert api.client.post("/v1/cancel", json={"trace_id": "unknown"}).status_code == 404
    assert api.client.get("/v1/approvals").json() == []


def test_what_another_process_forgets_or_nothing_took_is_not_replayed(api, cli):
    assert ask(api, "remember that my locker is number 4417")["events"][-1]["outcome"] == "done"
    assert ask(api, "zorble the frobnicator")["events"][-1]["outcome"] == "ignored"
    assert "4417" in str(follow(api, lambda event: event["type"] == "finished"))
    cli("ask", "-", input="forget my locker number\nyes\n")
    last = ask(api, "what time is it")["trace_id"]
    replayed = follow(api, lambda event: event["type"] == "finished" and event["trace_id"] == last)
    assert "locker" not in str(replayed) and "zorble" not in str(replayed)
    follow(api, lambda event: event["type"] == "erased")


async def test_overheard_speech_is_live_only_and_the_buffer_is_bounded(monkeypatch):
    monkeypatch.setattr(feed_module, "MAX_EVENTS", 5)
    feed = Feed(runs=None, registry=None)
    overheard = [Instruction("private", "voice", trace_id="a"), Ignored("private", "no command", trace_id="a")]
    feed.on_event(Alert("first"))
    live = feed.follow()
    [first] = await anext(live)
    for event in (events := [Partial("private"), Held("private", "short"), *overheard]):
        feed.on_event(event)
    assert [(await anext(live))[0].event for _ in events] == events
    feed.on_event(Alert("stale", time=time.time() - 301))
    feed.on_event(Alert("second"))
    assert [each.event for each in await anext(feed.follow(feed.id_of(first)))] == [Alert("second")]

    for number in range(9):
        feed.on_event(Alert(str(number)))
    assert [entry async for entry in live] == []
    gap, oldest, *_ = await anext(feed.follow(feed.id_of(first)))
    assert (gap.event.type, oldest.event.text) == ("gap", "4")


def test_only_a_local_caller_with_the_token_gets_in(api, home):
    port = api.url.rpartition(":")[2]
    listening = [each.laddr.ip for each in psutil.Process(api.process.pid).net_connections() if each.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert stat.S_IMODE((home / "api-token").stat().st_mode) == 0o600
    refused = [
        ({"Authorization": ""}, 401),
        ({"Authorization": f"Bearer {api.token[:-1]}"}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        ({"Host": f"elsewhere.example:{port}"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]
    for headers, status in refused:
        for path in ("events", "approvals", "models"):
            assert api.client.get(f"/v1/{path}", headers=headers).status_code == status
        for path in ("instructions", "approvals/a", "cancel", "audio/transcriptions"):
            assert (
                api.client.post(f"/v1/{path}", headers=headers, json={"text": "launch the kite"}).status_code == status
            )
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert api.client.get("/v1/approvals", headers=own).json() == []
    assert api.token not in api.client.get("/").text


def test_bad_and_oversized_bodies_are_refused(api):
    for body in (b"", b"{", b"[]", b"\xff", b'{"text": " "}', b'{"text": 1}', b'{"txt": "a"}', b"[" * 100_000):
        refusal = api.client.post("/v1/instructions", content=body)
        assert refusal.status_code == 400 and refusal.json()["error"]["message"]
    assert "8000" in api.client.post("/v1/instructions", json={"text": "a" * 8001}).text
    assert api.client.post("/v1/instructions", content=iter([b" " * 1024] * 257)).status_code == 413
    for content_type in ("audio/wav", "multipart/form-data", "multipart/form-data; boundary=x"):
        sent = api.client.post("/v1/audio/transcriptions", content=b"junk", headers={"Content-Type": content_type})
        assert sent.status_code == 400
    host = api.url.removeprefix("http://")
    with socket.create_connection(tuple(host.split(":"))) as connection:
        headers = f"Host: {host}\r\nAuthorization: Bearer {api.token}\r\nContent-Length: {MAX_UPLOAD_BYTES + 1}"
        connection.sendall(f"POST /v1/audio/transcriptions HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert b" 413 " in connection.recv(100)


def test_the_real_openai_client_transcribes(api, tmp_path):
    speech = recording(tmp_path / "speech.wav", 2.0, "The garden needs water every morning.", 0.5)
    client = openai.OpenAI(base_url=f"{api.url}/v1", api_key=api.token, max_retries=0)

    def transcribe(model="whisper-1", file=speech, **options):
        return client.audio.transcriptions.create(model=model, file=file, **options)

    assert "garden needs water" in transcribe(prompt="Gardening.", temperature=0).text
    assert "garden needs water" in transcribe(str(tmp_path), response_format="text", language="en")
    assert transcribe("base", response_format="srt").startswith("1\n00:00:0")
    assert transcribe(response_format="vtt").startswith("WEBVTT")
    verbose = transcribe(response_format="verbose_json", timestamp_granularities=["segment", "word"])
    openai.types.audio.TranscriptionVerbose.model_validate(verbose.to_dict())
    assert [word.word for word in verbose.words] == verbose.text.split()
    assert verbose.language == "english"
    assert 1 < verbose.segments[0].start < verbose.segments[-1].end <= verbose.duration
    assert {"whisper-1", "base"} <= {model.id for model in client.models.list()}
    for options, told in (
        ({"file": ("a.wav", b"not audio")}, "audio"),
        ({"language": "klingon"}, "klingon"),
        ({"stream": True}, "stream"),
        ({"timestamp_granularities": ["letter"]}, "segment"),
    ):
        with pytest.raises(openai.BadRequestError, match=told):
            transcribe(**options)
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()


def test_speakers_are_labelled_when_asked_for(api, tmp_path):
    talk = recording(tmp_path / "talk.wav", *dialogue()).read_bytes()

    def transcribe(**form):
        return api.client.post("/v1/audio/transcriptions", files={"file": talk}, data=form)

    diarized = TranscriptionDiarized(**transcribe(response_format="diarized_json").json())
    assert [each.speaker for each in diarized.segments] == ["Speaker 1", "Speaker 2"] * 2
    as_one = transcribe(response_format="verbose_json", speakers="1").json()
    assert {each["speaker"] for each in as_one["segments"]} == {"Speaker 1"}
    assert [transcribe(speakers=each).status_code for each in ("0", "many")] == [400, 400]


def test_a_transcription_that_nobody_waits_for_spoils_no_other(api, tmp_path):
    short = recording(tmp_path / "short.wav", "The garden needs water every morning.")
    long = recording(tmp_path / "long.wav", *["The garden needs water every morning.", 0.3] * 100)
    with pytest.raises(httpx2.TimeoutException):
        api.client.post("/v1/audio/transcriptions", files={"file": long.read_bytes()}, timeout=1)
    reply = api.client.post("/v1/audio/transcriptions", files={"file": short.read_bytes()})
    assert reply.json()["text"].count("garden") == 1


async def test_a_large_upload_stays_in_memory():
    from starlette.requests import Request

    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.wav"\r\n\r\n'

    async def receive():
        return {"type": "http.request", "body": head + bytes(30_000_000) + b"\r\n--x--\r\n"}

    scope = {"type": "http", "headers": [(b"content-type", b"multipart/form-data; boundary=x")]}
    upload = (await _read_form(Request(scope, receive)))["file"]
    # A spooled file gets a name, or a descriptor, once it is on disk.
    assert (upload.size, upload.file.name) == (30_000_000, None)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_with_a_stream_open_and_work_running(api, number):
    ask(api, "take forever", wait=False)
    with api.client.stream("GET", "/v1/events"):
        api.process.send_signal(number)
        wait_for(lambda: api.process.poll() is not None, "the server to end")
    assert api.process.returncode == 130


def test_a_reader_that_stalls_is_dropped_without_a_word(home):
    (home / "tools").mkdir(parents=True)
    (home / "tools" / "trial.py").write_text(
        "from assistant import tool\nfrom assistant.api import conversation\n"
        "conversation._STALLED_READER_SECONDS = 0.1\n"
        "@tool(effect='read', phrases=['flood'])\ndef flood(): return 'x' * 900_000"
    )
    with served() as api, socket.socket() as reader:
        host = api.url.removeprefix("http://")
        reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        reader.connect(("127.0.0.1", int(host.partition(":")[2])))
        reader.sendall(f"GET /v1/events HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {api.token}\r\n\r\n".encode())
        for _ in range(6):
            ask(api, "flood")
        time.sleep(0.5)
        ask(api, "what time is it")  # By its answer, the server has seen that the time is up.
        assert reader.makefile("rb").read().count(b'"finished"') < 6
        api.process.terminate()
        assert api.process.stderr.read().splitlines()[1:] == []


def test_a_port_in_use_is_one_clear_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("serve", "--port", taken.getsockname()[1])
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1 and "in use" in refused.stderr


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['starlette'] = None; from assistant.cli.main import main; main()"
    assert "[serve]" in subprocess.run([sys.executable, "-c", code, "serve"], capture_output=True, text=True).stderr

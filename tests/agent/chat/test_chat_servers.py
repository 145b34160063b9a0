"""Finding a chat server, and living with its quirks and failures."""

import json
import platform
import socket
import threading

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import AssistantError, tool
from assistant.agent.chat import endpoints
from assistant.agent.chat.receiving import receive
from assistant.agent.chat.reply import BrokenReply, ChatReply, parse_arguments
from assistant.config import load_settings
from support.chat_server import Body, ChatServer, Raw, Status, be_patient_with_probes

TASK = "please sort out the usual business"


@tool(effect="read")
def echo(text: str = "nothing"):
    return text


def fragment(name=None, arguments=None, **fields):
    return {"tool_calls": [{**fields, "function": {"name": name, "arguments": arguments}}]}


A, B = '{"text": "a"}', '{"text": "b"}'
QUIRKS = {
    "no index": ([fragment("echo", A[:4], id="1"), fragment(None, A[4:]), fragment("echo", B, id="2")], ["a", "b"]),
    "all index 0": ([fragment("echo", A, index=0, id="1"), fragment("echo", B, index=0, id="2")], ["a", "b"]),
    "no id": ([fragment("echo", A, index=0), fragment("echo", B, index=0)], ["a", "b"]),
    "one id for all": ([fragment("echo", A, id="1"), fragment("echo", B, id="1")], ["a", "b"]),
    "name in every piece": ([fragment("echo", A[:4], index=0), fragment("echo", A[4:], index=0)], ["a"]),
    "interleaved": (
        [fragment("echo", "", index=0), fragment("echo", B, index=1), fragment(None, A, index=0)], ["a", "b"],
    ),
    "object": ([fragment("echo", {"text": "a"})], ["a"]),
    "empty": ([fragment("echo", "")], ["nothing"]),
    "null": ([fragment("echo", None), fragment(None, "null")], ["nothing"]),
    "broken": ([fragment("echo", "{text: 'a',")], ["a"]),
    "encoded twice": ([fragment("echo", json.dumps(A))], ["a"]),
    "left in the text": ([{"content": f'<tool_call>{{"name": "echo", "arguments": {A}}}</tool_call>'}], ["a"]),
    "inside think": (
        [{"content": "<think>maybe"}, fragment("echo", A), {"content": "no</think>"}, fragment("echo", B)], ["b"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("quirk", QUIRKS)
async def test_streamed_calls(chat, start, quirk):
    deltas, expected = QUIRKS[quirk]
    chat.will(Raw(deltas), "Fine.")
    assert await (await start(echo)).say(TASK) == "Fine."
    results = [message for message in chat.requests[1]["messages"] if message["role"] == "tool"]
    assert [each["content"] for each in results] == [f"success: {text}" for text in expected]
    assert len({each["tool_call_id"] for each in results} - {""}) == len(expected)


def whole(**message):
    return Body(json.dumps({"choices": [{"message": message}]}))


STREAM = 'data: {"choices": [{"delta": {"content": "Fine."}}]}\n\ndata: [DONE]\n\n'


@pytest.mark.parametrize(
    "script",
    [
        [Raw([fragment("echo", A)], None, done=True), Raw([{"content": "Fine."}], None, done=True)],
        [whole(**fragment("echo", A)), whole(content="Fine.")],
        [Raw([fragment("echo", A)]), Body(STREAM, "text/plain")],
        [Raw([fragment("echo", A)]), Body(STREAM, "application/json")],
    ],
    ids=["no finish_reason", "no stream", "a stream called text", "a stream called JSON"],
)
async def test_a_whole_reply_counts_however_it_is_sent(chat, start, script):
    chat.will(*script)
    driver = await start(echo)
    assert (await driver.say(TASK), driver.results) == ("Fine.", [("echo", "success")])


@pytest.mark.parametrize("reason", ["length", "content_filter"])
async def test_arguments_that_the_server_stopped_are_not_repaired(chat, start, reason):
    chat.will(Raw([fragment("echo", '{"text": "half a sen')], reason), "I cannot.")
    driver = await start(echo)
    await driver.say(TASK)
    assert driver.results == [("echo", "error")]


async def test_reasoning_is_never_shown_or_run(chat, start):
    pieces = ["<thi", "nk>Hmm. ", '<tool_call>{"name": "echo"}</tool_call>. ', "</th", "ink>\n\nParis. ", "Yes."]
    chat.will(Raw([{"reasoning_content": "Secretly. "}, *({"content": each} for each in pieces)]))
    driver = await start(echo)
    assert await driver.say(TASK) == "".join(each.text for each in driver.all("delta")) == "Paris. Yes."
    assert driver.results == []


@given(st.dictionaries(st.text(), st.text() | st.integers()), st.lists(st.integers(0, 80)))
def test_arguments_survive_any_split(args, cuts):
    text, reply = json.dumps(args), ChatReply()
    edges = [0, *sorted(cuts), max([len(text), *cuts])]
    for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        reply.add({"choices": [{"delta": fragment(None if reply.calls else "echo", text[start:end], index=0)}]})
    assert [parse_arguments(each.arguments) for each in reply.calls] == [args]


KEYS = "choices delta message content tool_calls function name arguments index id finish_reason usage".split()  # noqa: SIM905
CHUNKS = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(["", "echo", A, "<think>", "<tool_call>{"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
)


@given(st.lists(CHUNKS | st.builds(lambda delta: {"choices": [{"delta": delta}]}, CHUNKS), max_size=3))
async def test_any_events_give_a_reply_or_an_expected_error(chunks):
    events = "".join(f"data: {each}\n\n" for each in (*map(json.dumps, chunks), "[DONE]"))
    response = httpx2.Response(200, text=events, request=httpx2.Request("POST", "http://127.0.0.1"))
    try:
        reply = await receive(response, lambda _: None)
    except BrokenReply:
        return
    assert all(isinstance(each, str) for each in (reply.text, *(call.name + call.arguments for call in reply.calls)))
    assert all(type(tokens) is int for tokens in reply.tokens.values())


@given(st.text('{}[]":, \\ab1nul\n'))
def test_any_arguments_give_an_object_or_none(text):
    assert isinstance(parse_arguments(text), dict | None)


@pytest.mark.parametrize(
    "trouble",
    [Status(429, headers={"Retry-After": "0.01"}), Status(500), Raw([]), Status(400, "exceeds the context size")],
)
async def test_passing_trouble_is_ridden_out(chat, start, trouble):
    chat.will(trouble, "Here.")
    driver = await start()
    assert (await driver.say(TASK), driver.all("error")) == ("Here.", [])
    assert chat.requests[1]["messages"][-1]["content"] == TASK


@pytest.mark.parametrize(
    ("trouble", "message", "requests"),
    [
        (Status(401, "bad key k-123456789"), "refused the key (401). Set ASSISTANT_LLM_KEY", 1),
        (Status(403, "Country, region, or territory not supported"), "(403): Country, region, or territory", 1),
        (Status(404, "no model 'x'"), "answered 404: no model 'x'", 1),
        (Status(400, "no such model"), "answered 400: no such model", 2),
        (Status(429, headers={"Retry-After": "3600"}), "limiting requests", 1),
        (Status(500, "key k-123456789 broke it"), "answered 500: key [redacted] broke it", 3),
        (Raw([]), "empty", 3),
        (Raw([fragment("timer_start", '{"seconds": 5}')], finish=None), "cut short", 1),
        (Raw([fragment("timer_start", '{"seconds": 5')], None, done=True), "cut short", 1),
        (Raw([fragment("timer_cancel", "")], None, done=True), "cut short", 1),
        (Raw([{"content": '<tool_call>{"name": "timer_cancel", '}], None, done=True), "cut short", 1),
        (Raw([fragment("note_add", "x" * 100_001)] * 2), "does not end", 1),
        (Body("data: " + "x" * 2_000_001, "text/event-stream"), "byte limit", 1),
        (Body(" " * 2_000_001), "does not end", 1),
        (Body('data: {"error": {"message": "out of memory"}}\n\n', "text/event-stream"), "out of memory", 1),
        (Body("<h1>It works</h1>", "text/html"), "cut short", 1),
    ],
)
async def test_lasting_trouble_is_one_clear_error(chat, start, trouble, message, requests):
    chat.will(*[trouble] * 4)
    driver = await start(llm_key="k-123456789")
    await driver.say(TASK)
    [error] = driver.all("error")
    assert message in error.text
    assert (len(chat.requests), driver.outcome, driver.results) == (requests, "failed", [])


async def test_a_stall_ends_and_what_came_is_marked_as_cut_short(chat, start):
    chat.will(Raw([{"content": "It begins. Then"}, never := threading.Event()]))
    driver = await start(llm_timeout_seconds=2)
    assert await driver.say(TASK) == "It begins. … (the answer was cut short)"
    assert "did not answer in time" in driver.all("error")[0].text
    never.set()


async def test_the_fallback_takes_over(chat, start):
    chat.will(Status(401))
    with ChatServer("From the second.") as second:
        driver = await start(llm_fallback_url=second.url, llm_key="first-key")
        assert await driver.say(TASK) == "From the second."
    assert "fallback" in driver.all("notice")[0].text
    assert "first-key" not in str(second.headers[0])


async def test_a_model_without_tools_still_answers_and_the_user_is_told_once(chat, start):
    chat.will(Status(400, "tiny:latest does not support tools"), "One.", "Two.")
    driver = await start()
    assert await driver.say(TASK) == "One."
    assert "cannot call tools" in driver.all("notice")[0].text
    assert (await driver.say(TASK), driver.all("notice")) == ("Two.", [])
    assert ["tools" in each for each in chat.requests] == [True, False, False]


async def test_thinking_is_off_so_that_a_model_which_demands_that_calls_tools(chat, start):
    refusal = Status(400, "Function tools with reasoning_effort are not supported for it in /v1/chat/completions.")
    chat.will(lambda body: Raw([fragment("echo", A)]) if body.get("reasoning_effort") == "none" else refusal, "Fine.")
    driver = await start(echo)
    assert (await driver.say(TASK), driver.results) == ("Fine.", [("echo", "success")])
    assert chat.requests[0]["temperature"] == 0.6


@pytest.mark.parametrize(
    ("refusals", "left"),
    [
        (["'reasoning_effort' does not support 'none' with this model"], ["temperature"]),
        (["Unrecognized argument: reasoning_effort", "'temperature' does not support 0.6"], []),
        (["Invalid request"], []),
    ],
)
async def test_an_option_that_a_server_refuses_is_left_out_from_then_on(chat, start, refusals, left):
    chat.will(*(Status(400, each) for each in refusals), "One.", "Two.")
    driver = await start()
    assert [await driver.say(TASK) for _ in range(2)] == ["One.", "Two."]
    assert [name for name in ("temperature", "reasoning_effort") if name in chat.requests[-1]] == left
    assert chat.requests[-1]["tools"]


async def test_failures_of_several_kinds_do_not_multiply_the_requests(chat, start):
    chat.will(*[Status(503, headers={"Retry-After": "0"}), Raw([])] * 10)
    driver = await start()
    await driver.say(TASK)
    assert (len(chat.requests), driver.outcome) == (5, "failed")


async def test_a_model_that_wants_its_reasoning_back_is_told_of_its_calls_in_words(chat, start):
    chat.will(Raw([fragment("echo", A)]), Status(400, "Function call is missing a thought_signature"), "Fine.")
    assert await (await start(echo)).say(TASK) == "Fine."
    assert chat.requests[2]["messages"][2:] == [{"role": "user", "content": '(Data from echo(text="a")) success: a'}]
    assert chat.requests[2]["tools"]


async def test_content_in_typed_parts(chat, start):
    chat.will(
        Raw([{"content": [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Fi"}]}, {"content": "ne."}])
    )
    assert await (await start()).say(TASK) == "Fine."


async def test_memory_answers_when_the_model_is_down(chat, start):
    chat.will(Status(401))
    driver = await start()
    driver.assistant.memory.add("the spare key is with the neighbour")
    assert "neighbour" in await driver.say("spare key whereabouts, briefly")


async def test_nothing_meant_for_other_services_is_used(chat, start, monkeypatch):
    with ChatServer() as proxy:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "not-for-us")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: not-for-us")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        chat.will("Here.")
        assert await (await start()).say(TASK) == "Here."
    assert "not-for-us" not in str(chat.headers[0])
    assert platform.system() not in str(chat.headers[0])
    assert proxy.paths == []


@pytest.fixture
def local_server(monkeypatch):
    """Puts one server where the named kind is looked for, and nothing in the other places."""
    monkeypatch.delenv("ASSISTANT_LLM_URL")
    monkeypatch.setattr(endpoints.embedded, "is_ready", lambda _: False)
    be_patient_with_probes(monkeypatch)
    with ChatServer() as server, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))

        def place(kind, *models, **fields):
            for name in ("OLLAMA", "LLAMA_CPP", "OLDER_LLAMA_CPP", "LM_STUDIO"):
                monkeypatch.setattr(
                    endpoints, name, server.url if name == kind else f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
                )
            server.pages["/v1/models"] = {"data": [{"id": model, **fields} for model in models]}
            return server

        yield place


async def found(**settings):
    return [(each.model, each.remote) for each in await endpoints.find_endpoints(load_settings(settings))]


async def test_ollama_is_found_but_never_a_model_that_it_forwards(local_server):
    server = local_server("OLLAMA", "big:120b-cloud", "alias:latest", "nomic-embed", "plain", "able")
    server.pages["/api/tags"] = {"models": [{"name": "alias:latest", "remote_host": "https://cloud.invalid"}]}
    server.pages["/api/show"] = lambda body: {"capabilities": ["completion", "tools" * (body["model"] == "able")]}
    assert await found() == [("able", False)]
    assert await found(llm_model="alias") == []
    assert await found(llm_url=server.url) == [("able", False)]
    assert await found(llm_url=server.url, llm_model="alias") == [("alias", True)]


@pytest.mark.parametrize("port", ["LLAMA_CPP", "OLDER_LLAMA_CPP"])
async def test_either_port_of_llama_cpp_counts_only_if_it_is_llama_cpp(local_server, monkeypatch, port):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-lying-around")
    local_server(port, "gateway", owned_by="openai")
    assert await found() == []
    local_server(port, "own.gguf", owned_by="llamacpp")
    assert await found() == [("own.gguf", False)]


@pytest.mark.parametrize(
    ("typed", "url", "remote"),
    [
        ("localhost:11434", "http://localhost:11434/v1", False),
        ("http://[::1]:8080/v1/chat/completions", "http://[::1]:8080/v1", False),
        ("llm.invalid/api/v1/", "https://llm.invalid/api/v1", True),
    ],
)
def test_an_endpoint_as_people_type_it(typed, url, remote):
    endpoint = endpoints.configured_endpoint(load_settings({"llm_url": typed}))
    assert (endpoint.url, endpoint.remote) == (url, remote)


def test_an_endpoint_that_is_no_url_is_named():
    with pytest.raises(AssistantError, match="is no URL"):
        endpoints.configured_endpoint(load_settings({"llm_url": "http://host:port"}))


@pytest.mark.parametrize(("model", "turns"), [("deepseek-r1:8b", 1), ("scripted", 2)])
async def test_reasoning_that_the_template_opened_is_held_back(chat, start, model, turns):
    chat.will(*["Let me ponder. So be it.\n</think>\n\nOne. Two."] * turns)
    driver = await start(llm_model=model)
    for _ in range(turns):
        assert await driver.say(TASK) == "One. Two."
    assert [each.text for each in driver.all("delta")] == ["One.", " Two."]


async def test_the_trace_keeps_an_error_but_the_model_never_sees_it(chat, start):
    chat.will(Status(401), "Fine.")
    driver = await start()
    await driver.say(TASK)
    assert "refused the key" in driver.assistant.runs.get(driver.trace_id).answer
    await driver.say(TASK)
    assert [each["role"] for each in chat.requests[1]["messages"]] == ["system", "user"]

"""Which chat model to use. Nothing leaves this machine unless the user named the endpoint."""

import asyncio
import re
import socket
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from assistant.agent.chat import embedded
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.locales import Message
from assistant.network import is_loopback
from assistant.threads import Progress, in_thread, no_progress

if TYPE_CHECKING:
    import httpx2

OLLAMA, LM_STUDIO = "http://127.0.0.1:11434/v1", "http://127.0.0.1:1234/v1"
LLAMA_CPP, OLDER_LLAMA_CPP = "http://127.0.0.1:9931/v1", "http://127.0.0.1:8080/v1"
# What Ollama and LM Studio give a model unless they are told otherwise.
USUAL_CONTEXT_TOKENS = 4096

_PROBE_TIMEOUT_SECONDS = 2.0
# Windows takes two seconds to refuse a connection to a closed port.
_CONNECT_SECONDS = 0.2


@dataclass(frozen=True)
class Endpoint:
    """A model on an OpenAI-compatible server. It is `remote` if requests leave this machine."""

    url: str
    model: str
    remote: bool
    key: str = field(default="", repr=False)

    @property
    def name(self) -> str:
        return self.model or self.host

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]


def configured_endpoint(settings: Settings) -> Endpoint | None:
    """The endpoint as the user named it, with no request made."""
    if settings.llm_url.lower() in ("", "off", "local"):
        return None
    return _named(settings.llm_url, settings.llm_model, settings.llm_key)


async def find_endpoints(settings: Settings, progress: Progress = no_progress) -> list[Endpoint]:
    """The first choice, then the fallback. A model stays unnamed if its endpoint could not be asked."""
    choice = settings.llm_url.lower()
    if choice == "off":
        return []
    first = None
    if named := configured_endpoint(settings):
        first = await _completed(named)
    elif not choice:
        first = await _discover(settings.llm_model)
    if not first and (choice == "local" or embedded.is_ready(settings)):
        url, model, key = await in_thread(embedded.start, settings.llm_model, settings.context_tokens, progress)
        first = Endpoint(url, model, False, key)
    found = [first] if first else []
    if settings.llm_fallback_url:
        fallback = _named(settings.llm_fallback_url, settings.llm_fallback_model, settings.llm_fallback_key)
        found.append(await _completed(fallback))
    return found


async def context_size(endpoint: Endpoint) -> tuple[int, bool]:
    """The tokens that the server gives this model (zero if it does not say), and whether that is final.

    Ollama and LM Studio only say once they have loaded the model, which the first request makes them do.
    """
    names = (endpoint.model, f"{endpoint.model}:latest")
    running, studio, llama_cpp, listed = await asyncio.gather(
        _ask(endpoint, "/api/ps"),
        _listed(endpoint, "/api/v1/models", "models", "key"),
        _ask(endpoint, "/props"),
        _listed(endpoint, "/models", "data", "id"),
    )
    instances = [each for model in studio for each in _entries(model, "loaded_instances", "id")]
    sizes = [
        *(each.get("context_length") for each in _entries(running, "models", "name") if each["name"] in names),
        *(_field(each, "config", "context_length") for each in instances if each["id"] in names),
        _field(llama_cpp, "default_generation_settings", "n_ctx"),
        *(each.get("max_model_len") for each in listed if each["id"] in names),  # vLLM
    ]
    if size := next((each for each in sizes if isinstance(each, int) and each > 0), 0):
        return size, True
    if "models" in running:
        details = await _ask(endpoint, "/api/show", {"model": endpoint.model})
        if own := re.search(r"num_ctx\s+(\d{1,9})", str(details.get("parameters"))):
            return int(own[1]), True
    return (USUAL_CONTEXT_TOKENS, False) if "models" in running or studio else (0, True)


def _named(url: str, model: str, key: str) -> Endpoint:
    address = url.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        if "://" not in address:
            address = f"{'http' if is_loopback(f'//{address}') else 'https'}://{address}"
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(address)
    except ValueError:
        raise AssistantError(Message("chat.no_url", url=url, example=OLLAMA)) from None
    remote = not is_loopback(address) or _is_cloud_name(model)
    return Endpoint(address if parts.path else f"{address}/v1", model, remote, key)


async def _completed(endpoint: Endpoint) -> Endpoint:
    """Fills in the model, and learns whether a loopback Ollama forwards it."""
    forwarded = set() if endpoint.remote else await _forwarded_models(endpoint)
    if endpoint.model:
        return replace(
            endpoint, remote=endpoint.remote or bool({endpoint.model, f"{endpoint.model}:latest"} & forwarded)
        )
    listed = await _listed(endpoint, "/models", "data", "id")
    if names := await _chat_models(endpoint, listed, forwarded):
        return replace(endpoint, model=names[0])
    if listed:
        raise AssistantError(Message("chat.no_own_model", host=endpoint.host))
    return endpoint


async def _discover(wanted: str) -> Endpoint | None:
    found = await asyncio.gather(*(_local_models(url) for url in (OLLAMA, LLAMA_CPP, OLDER_LLAMA_CPP, LM_STUDIO)))
    endpoints = [endpoint for each in found for endpoint in each]
    return next((each for each in endpoints if not wanted or each.model in (wanted, f"{wanted}:latest")), None)


async def _local_models(url: str) -> list[Endpoint]:
    server, address = Endpoint(url, "", False), urlsplit(url)
    try:
        (await in_thread(socket.create_connection, (address.hostname, address.port or 80), _CONNECT_SECONDS)).close()
    except OSError:
        return []
    listed = await _listed(server, "/models", "data", "id")
    if url in (LLAMA_CPP, OLDER_LLAMA_CPP):
        # Much else uses port 8080, gateways to cloud models among it.
        listed = [each for each in listed if each.get("owned_by") == "llamacpp"]
    return [replace(server, model=name) for name in await _chat_models(server, listed, await _forwarded_models(server))]


async def _chat_models(server: Endpoint, listed: list[dict[str, Any]], forwarded: set[str]) -> list[str]:
    """Servers list every model on their disk. One that is loaded comes first, then those that can call tools."""
    names = [each["id"] for each in listed if "embed" not in each["id"].lower()]
    names = [name for name in names if name not in forwarded and not _is_cloud_name(name)]
    if server.remote:
        return names
    # llama.cpp says in its list what is loaded. LM Studio and Ollama each have a path of their own for the details.
    loaded = {each["id"] for each in listed if _field(each, "status", "value") == "loaded"}
    studio = await _listed(server, "/api/v1/models", "models", "key")
    loaded |= {each["key"] for each in studio if each.get("loaded_instances")}
    calls_tools = {each["key"] for each in studio if _field(each, "capabilities", "trained_for_tool_use")}
    if server.url == OLLAMA or "version" in await _ask(server, "/api/version"):
        details = await asyncio.gather(*(_ask(server, "/api/show", {"model": name}) for name in names))
        abilities = {name: each.get("capabilities", ["completion"]) for name, each in zip(names, details, strict=True)}
        names = [name for name in names if "completion" in abilities[name]]
        calls_tools = {name for name in names if "tools" in abilities[name]}
    return sorted(names, key=lambda name: (name not in loaded, name not in calls_tools))


def _field(entry: dict[str, Any], table: str, name: str) -> Any:
    return entry[table].get(name) if isinstance(entry.get(table), dict) else None


def _is_cloud_name(model: str) -> bool:
    return model.lower().endswith((":cloud", "-cloud"))


async def _forwarded_models(endpoint: Endpoint) -> set[str]:
    tags = await _listed(endpoint, "/api/tags", "models", "name")
    return {each["name"] for each in tags if each.get("remote_host") or each.get("remote_model")}


async def _listed(endpoint: Endpoint, path: str, key: str, name: str) -> list[dict[str, Any]]:
    return _entries(await _ask(endpoint, path), key, name)


def _entries(answer: dict[str, Any], key: str, name: str) -> list[dict[str, Any]]:
    """The objects in the list `key` that have the text `name`."""
    entries = answer.get(key)
    if not isinstance(entries, list):
        return []
    return [each for each in entries if isinstance(each, dict) and isinstance(each.get(name), str)]


async def _ask(endpoint: Endpoint, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    """Empty unless the server answers with a JSON object. A server's own paths lie beside /v1."""
    import httpx2

    url = (endpoint.url if path == "/models" else endpoint.url.removesuffix("/v1")) + path
    with suppress(httpx2.HTTPError, ValueError):
        async with http_client(endpoint, _PROBE_TIMEOUT_SECONDS) as client:
            answer = (await client.request("POST" if body else "GET", url, json=body)).json()
        if isinstance(answer, dict):
            return answer
    return {}


def http_client(endpoint: Endpoint, timeout_seconds: float) -> "httpx2.AsyncClient":
    """No proxy carries a request to this machine off it. Plain HTTP skips loading certificates."""
    import httpx2

    return httpx2.AsyncClient(
        headers={"Content-Type": "application/json", "Authorization": f"Bearer {endpoint.key or 'none'}"},
        timeout=timeout_seconds,
        trust_env=not is_loopback(endpoint.url),
        verify=endpoint.url.startswith("https"),
    )

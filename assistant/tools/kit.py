"""What many packs need: their settings, a checked reply from the chat model, a new file and a webhook."""

import dataclasses
import hashlib
import itertools
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from assistant.errors import AssistantError, suggestion
from assistant.tools.context import Context

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Shape = TypeVar("Shape", bound="DataclassInstance")

MAX_ATTEMPTS = 3
_WEBHOOK_SECONDS = 20
_MAX_NAME_CHARACTERS = 60
_MAX_FEEDBACK_CHARACTERS = 400


class UnusableReply(AssistantError):
    """The chat model answered, but never in a form that passed."""


class Unconfirmed(AssistantError):
    """A request went out and no verdict came back, so it may have been carried out."""


def pack_settings(context: Context, pack: str, shape: type[Shape]) -> Shape:
    """The table [packs.NAME] as a dataclass. A relative `Path` in it starts at the assistant's home."""
    table = context.settings.packs.get(pack, {})
    place = f"[packs.{pack}] in {context.settings.config_path}"
    names = [each.name for each in dataclasses.fields(shape)]
    if unknown := sorted(table.keys() - names):
        raise AssistantError(f"Unknown setting '{unknown[0]}' under {place}.{suggestion(unknown[0], names)}")
    try:
        settings = _as(shape, table)
    except ValueError as error:
        raise AssistantError(f"A setting under {place} is wrong: {error}") from None
    paths = {name: value for name, value in vars(settings).items() if isinstance(value, Path)}
    return dataclasses.replace(settings, **{name: context.settings.home / paths[name].expanduser() for name in paths})


async def complete_as(
    context: Context, prompt: str, shape: type[Shape], faults: Callable[[Shape], list[str]] = lambda _: []
) -> Shape:
    """The chat model's JSON reply as a dataclass. A reply of another form, or with `faults`, goes back with the reason.

    The last one is returned whatever its faults, so that the caller decides what they mean.
    """
    import json_repair

    best, feedback = None, ""
    for _ in range(MAX_ATTEMPTS):
        reply = await context.complete(f"{prompt}\n\nReply with the JSON object alone.{feedback}")
        try:
            best = _as(shape, json_repair.loads(reply))
            problems = faults(best)
        except ValueError as error:
            problems = [str(error)]
        if not problems:
            break
        feedback = f" Your last reply was refused: {' '.join(problems)[:_MAX_FEEDBACK_CHARACTERS]}"
    if best is None:
        raise UnusableReply(f"The chat model gave no usable JSON in {MAX_ATTEMPTS} tries. Try a more capable one.")
    return best


def save_new(folder: Path, title: str, suffix: str, text: str) -> Path:
    """Saves text under a name made from the title. No file is overwritten, and the same text is saved only once."""
    name = "-".join("".join(each if each.isalnum() else " " for each in title.lower()).split())
    name = name[:_MAX_NAME_CHARACTERS].rstrip("-") or "untitled"
    content = text.encode(errors="replace")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = folder / f"{name}{f'-{number}' if number > 1 else ''}{suffix}"
            if _create(path, content) or path.read_bytes() == content:
                break
    except OSError as error:
        raise AssistantError(f"Cannot write in {folder}: {error.strerror}. Check the folder.") from None
    return path


def post_json(url: str, payload: dict[str, Any]) -> str:
    """Sends the payload once and returns the reply's text. Errors name only the host: the rest may be a secret."""
    import httpx2

    key = hashlib.sha256(json.dumps(payload, sort_keys=True).encode()).hexdigest()
    try:
        reply = httpx2.post(url, json=payload, headers={"Idempotency-Key": key}, timeout=_WEBHOOK_SECONDS)
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.UnsupportedProtocol, httpx2.InvalidURL):
        raise AssistantError(f"Cannot reach {host_of(url)}; nothing was sent. Check the webhook's address.") from None
    except httpx2.TransportError:
        reply = None
    if reply is None or reply.status_code == httpx2.codes.GATEWAY_TIMEOUT:
        raise Unconfirmed(f"{host_of(url)} gave no answer, so the outcome is unknown. Check there before trying again.")
    if not reply.is_success:
        raise AssistantError(f"{host_of(url)} refused it with HTTP {reply.status_code}: {reply.text[:200].strip()}")
    return reply.text


def host_of(url: str) -> str:
    from urllib.parse import urlsplit

    return urlsplit(url).netloc.rpartition("@")[2] or "the webhook"


def _create(path: Path, content: bytes) -> bool:
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return True


def _as(shape: type[Shape], value: Any) -> Shape:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or 'JSON'}: {each['msg']}." for each in error.errors())
        raise ValueError(" ".join(problems)) from None

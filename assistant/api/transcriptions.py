"""OpenAI's transcription endpoint, served by the local recogniser. An upload is only ever in memory."""

import asyncio
import threading
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

from pydantic import BaseModel, Field
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from assistant.api.exchange import while_connected
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.models.cache import is_cached
from assistant.models.catalogue import catalogue
from assistant.threads import in_thread

if TYPE_CHECKING:
    from assistant.speech.transcription import Transcript

MAX_UPLOAD_BYTES = 200 * 1024 * 1024
_UPLOADS_IN_MEMORY = 4
_DEFAULT_MODEL = "whisper-1"


class _InMemoryParser(MultiPartParser):
    # Starlette moves a larger file to disk.
    spool_max_size = MAX_UPLOAD_BYTES


class Options(BaseModel):
    """`prompt` and `temperature` are hints, and go unused; what would change the reply's shape is refused."""

    model: str = _DEFAULT_MODEL
    language: str = ""
    response_format: Literal["json", "text", "srt", "vtt", "verbose_json"] = "json"
    stream: Literal["false", "False"] = "false"
    granularities: list[Literal["segment"]] = Field(alias="timestamp_granularities[]")


class Transcriptions:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._uploads = asyncio.Semaphore(_UPLOADS_IN_MEMORY)
        # One recording already uses every core.
        self._recogniser = asyncio.Lock()

    def routes(self) -> list[Route]:
        return [
            Route("/v1/audio/transcriptions", self._transcribe, methods=["POST"], max_body_size=MAX_UPLOAD_BYTES),
            Route("/v1/models", _models),
        ]

    async def _transcribe(self, request: Request) -> Response:
        async with self._uploads:
            form = await _read_form(request)
            try:
                if not isinstance(upload := form.get("file"), UploadFile):
                    raise AssistantError("There is no recording. Send it as the file 'file' of the form.")
                repeated = "timestamp_granularities[]"
                options = Options.model_validate({**form, repeated: form.getlist(repeated)})
                transcript = await while_connected(request, self._recognise(upload.file, options))
            finally:
                await form.close()
        if options.response_format == "json":
            return JSONResponse({"text": transcript.text})
        if options.response_format == "verbose_json":
            return JSONResponse(_verbose(transcript))
        return PlainTextResponse(
            transcript.render("txt" if options.response_format == "text" else options.response_format)
        )

    async def _recognise(self, audio: BinaryIO, options: Options) -> "Transcript":
        abandoned = threading.Event()

        def check(label: str, done: float, total: float) -> None:
            if abandoned.is_set():
                raise ClientDisconnect

        def work() -> "Transcript":
            from assistant.speech.transcription import transcribe

            language, model = options.language or None, _local_model(options.model)
            return transcribe(audio, settings=self._settings, language=language, model=model, progress=check)

        try:
            async with self._recogniser:
                return await in_thread(work)
        finally:
            abandoned.set()


async def _read_form(request: Request) -> FormData:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise AssistantError("The body is not a form. Send the recording as multipart/form-data.")
    try:
        return await _InMemoryParser(request.headers, request.stream(), max_files=1, max_fields=32).parse()
    except MultiPartException as error:
        raise AssistantError(f"The form cannot be read: {error.message}") from None


def _whisper_names() -> list[str]:
    return [name for name, entry in catalogue().items() if entry.kind == "whisper"]


def _local_model(name: str) -> str | None:
    """Any name but one of ours means the usual model, so a caller can name no folder and start no other download."""
    if name not in _whisper_names():
        return None
    if not is_cached(name):
        raise AssistantError(f"The model '{name}' is not downloaded. Run 'assistant models pull {name}'.")
    return name


def _models(request: Request) -> Response:
    names = [_DEFAULT_MODEL, *filter(is_cached, _whisper_names())]
    models = [{"id": name, "object": "model", "created": 0, "owned_by": "local"} for name in names]
    return JSONResponse({"object": "list", "data": models})


def _verbose(transcript: "Transcript") -> dict[str, Any]:
    return {
        "task": "transcribe",
        "language": transcript.language,
        "duration": transcript.duration_seconds,
        "text": transcript.text,
        "segments": [
            {"id": number, "start": segment.start, "end": segment.end, "text": segment.text}
            for number, segment in enumerate(transcript.segments)
        ],
    }

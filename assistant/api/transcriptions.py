"""OpenAI's transcription endpoint, served by the local recogniser. An upload is only ever in memory."""

import asyncio
import math
import threading
import zlib
from dataclasses import replace
from statistics import fmean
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
from assistant.speech.languages import english_name
from assistant.threads import Progress, in_thread

if TYPE_CHECKING:
    from assistant.speech.transcription.formats import Transcript
    from assistant.speech.transcription.job import Transcriber
    from assistant.speech.transcription.segments import Segment

MAX_UPLOAD_BYTES = 200 * 1024 * 1024
_UPLOADS_IN_MEMORY = 4
_DEFAULT_MODEL = "whisper-1"


class _InMemoryParser(MultiPartParser):
    # Starlette moves a larger file to disk.
    spool_max_size = MAX_UPLOAD_BYTES


class TranscriptionOptions(BaseModel):
    """`prompt` and `temperature` are hints, and go unused; what would change the reply's shape is refused."""

    model: str = _DEFAULT_MODEL
    language: str = ""
    response_format: Literal["json", "text", "srt", "vtt", "verbose_json", "diarized_json"] = "json"
    speakers: Literal["true", "True", "false", "False"] | int = "false"
    stream: Literal["false", "False"] = "false"
    granularities: list[Literal["segment", "word"]] = Field(alias="timestamp_granularities[]")

    @property
    def wanted_speakers(self) -> bool | int:
        if isinstance(self.speakers, int):
            return self.speakers
        return self.speakers.lower() == "true" or self.response_format == "diarized_json"


class Transcriptions:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._uploads = asyncio.Semaphore(_UPLOADS_IN_MEMORY)
        # One recording already uses every core.
        self._turn = threading.Lock()
        # Kept, because loading its model would take a third of a short recording's time.
        self._transcriber: Transcriber | None = None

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
                options = TranscriptionOptions.model_validate({**form, repeated: form.getlist(repeated)})
                transcript = await while_connected(request, self._recognise(upload.file, options))
            finally:
                await form.close()
        if options.response_format == "json":
            return JSONResponse({"text": transcript.text})
        if options.response_format == "verbose_json":
            return JSONResponse(_verbose(transcript, "word" in options.granularities))
        if options.response_format == "diarized_json":
            return JSONResponse(_diarized(transcript))
        return PlainTextResponse(
            transcript.render("txt" if options.response_format == "text" else options.response_format)
        )

    async def _recognise(self, audio: BinaryIO, options: TranscriptionOptions) -> "Transcript":
        abandoned = threading.Event()

        def check(label: str, done: float, total: float) -> None:
            if abandoned.is_set():
                raise ClientDisconnect

        try:
            return await in_thread(self._run_job, audio, options, check)
        finally:
            abandoned.set()

    def _run_job(self, audio: BinaryIO, options: TranscriptionOptions, progress: Progress) -> "Transcript":
        from assistant.speech.transcription.job import Job, Transcriber

        settings = replace(
            self._settings,
            language=options.language or self._settings.language,
            transcribe_model=_local_model(options.model) or self._settings.transcribe_model,
        )
        with self._turn:
            if not self._transcriber or self._transcriber.settings != settings:
                self._transcriber = Transcriber(settings, progress)
            self._transcriber.progress = progress
            return Job(self._transcriber, audio, options.wanted_speakers).transcript()


async def _read_form(request: Request) -> FormData:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise AssistantError("The body is not a form. Send the recording as multipart/form-data.")
    try:
        return await _InMemoryParser(request.headers, request.stream(), max_files=1, max_fields=32).parse()
    except MultiPartException as error:
        raise AssistantError(f"The form cannot be read: {error.message}") from None


def _model_names() -> list[str]:
    return [name for name, entry in catalogue().items() if entry.kind in ("parakeet", "whisper")]


def _local_model(name: str) -> str | None:
    """Any name but one of ours means the usual model, so a caller can name no folder and start no other download."""
    if name not in _model_names():
        return None
    if not is_cached(name):
        raise AssistantError(f"The model '{name}' is not downloaded. Run 'assistant models pull {name}'.")
    return name


def _models(request: Request) -> Response:
    names = [_DEFAULT_MODEL, *filter(is_cached, _model_names())]
    models = [{"id": name, "object": "model", "created": 0, "owned_by": "local"} for name in names]
    return JSONResponse({"object": "list", "data": models})


def _diarized(transcript: "Transcript") -> dict[str, Any]:
    segments = [
        {"type": "transcript.text.segment", "id": f"seg_{number}"}
        | {"start": each.start, "end": each.end, "speaker": each.speaker, "text": each.text}
        for number, each in enumerate(transcript.segments)
    ]
    whole = {"task": "transcribe", "duration": transcript.duration_seconds, "text": transcript.text}
    return whole | {"segments": segments}


def _verbose(transcript: "Transcript", with_words: bool) -> dict[str, Any]:
    verbose = {
        "task": "transcribe",
        "language": english_name(transcript.language),
        "duration": transcript.duration_seconds,
        "text": transcript.text,
        "segments": [_verbose_segment(number, segment) for number, segment in enumerate(transcript.segments)],
    }
    words = [
        {"word": word.text.strip(), "start": round(word.start, 3), "end": round(word.end, 3)}
        for segment in transcript.segments
        for word in segment.words
    ]
    return verbose | {"words": words} if with_words else verbose


def _verbose_segment(number: int, segment: "Segment") -> dict[str, Any]:
    """OpenAI's schema requires all ten fields. The last four are constant: they describe its decoder, not ours."""
    content = segment.text.encode()
    return {
        "id": number,
        "start": segment.start,
        "end": segment.end,
        "text": segment.text,
        "avg_logprob": fmean(math.log(max(word.confidence, 1e-4)) for word in segment.words),
        "compression_ratio": len(content) / len(zlib.compress(content)),
        "seek": 0,
        "tokens": [],
        "temperature": 0.0,
        "no_speech_prob": 0.0,
    } | ({"speaker": segment.speaker} if segment.speaker else {})

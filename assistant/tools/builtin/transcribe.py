"""Transcribes a recording in the background, and saves the text beside it."""

from pathlib import Path

from assistant.desktop.names import user_folders
from assistant.errors import AssistantError
from assistant.locales import in_any_language
from assistant.text import words
from assistant.tools.builtin import opener
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

_EXCERPT_CHARACTERS = 1500


@tool(background=True, outside_text=True)
def transcribe(context: Context, file: str = "", folder: str = "") -> Result:
    """Transcribe an audio or video file and save the text beside it. No file means the folder's newest recording."""
    from assistant.speech.transcription.saving import save

    def progress(label: str, done: float, total: float) -> None:
        if context.canceled.is_set():
            raise AssistantError(context.reply("speech.stopped"))
        context.progress(label, done, total)

    recording = find_recording(context, file.strip(), folder.strip())
    transcript = context.transcribe(recording, progress)
    name = recording.name
    if not transcript.segments:
        return Result(context.reply("speech.no_speech", name=name))
    try:
        saved = save([transcript.render()], recording.with_suffix(".txt"))
    except AssistantError:
        # The recording's folder may be read-only, and the work is not to be lost.
        saved = save([transcript.render()], context.settings.home / "transcripts" / f"{recording.stem}.txt")
    return Result(
        context.reply("speech.transcribed", name=name, saved=saved),
        {"recording": str(recording), "saved": str(saved), "beginning": transcript.text[:_EXCERPT_CHARACTERS]},
        sources=[str(saved)],
    )


def find_recording(context: Context, file: str, folder: str) -> Path:
    """The file by its path or its spoken name; with no name, the newest in the folder."""
    from assistant.speech.transcription.saving import is_recording

    place = opener.named_folder(context, folder) if folder else user_folders()["downloads"]
    if file:
        for base in [place] if folder else [Path.cwd(), place]:
            if (named := base / Path(file).expanduser()).is_file():
                return named
        if (path := Path(file).expanduser()).is_absolute():
            raise NothingFound(context.reply("speech.no_such_file", name=path.name, folder=path.parent))
    recordings = [path for path in place.glob("*") if is_recording(path)]
    if file:
        # A name that was spoken has no reliable case, punctuation or ending.
        spoken = "".join(word for word in words(file) if word not in in_any_language("speech", "dot"))
        recordings = [path for path in recordings if spoken in ("".join(words(path.stem)), "".join(words(path.name)))]
    if not recordings:
        raise NothingFound(
            context.reply("speech.no_such_file" if file else "speech.no_recording", name=file, folder=place)
        )
    return max(recordings, key=lambda path: path.stat().st_mtime)

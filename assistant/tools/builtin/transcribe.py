"""Transcribes a recording in the background, and saves the text beside it."""

from pathlib import Path

from assistant.errors import AssistantError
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
            raise AssistantError("The transcription was stopped. Ask again to go on from there.")
        context.progress(label, done, total)

    recording = find_recording(context, file.strip(), folder.strip())
    transcript = context.transcribe(recording, progress)
    name = recording.name
    if not transcript.segments:
        return Result(context.say(f"I heard no speech in {name}.", f"{name} 里没有听到说话。"))
    try:
        saved = save([transcript.render()], recording.with_suffix(".txt"))
    except AssistantError:
        # The recording's folder may be read-only, and the work is not to be lost.
        saved = save([transcript.render()], context.settings.home / "transcripts" / f"{recording.stem}.txt")
    return Result(
        context.say(f"I transcribed {name}. The text is in {saved}.", f"{name} 已转写，文字保存在 {saved}。"),
        {"recording": str(recording), "saved": str(saved), "beginning": transcript.text[:_EXCERPT_CHARACTERS]},
        sources=[str(saved)],
    )


def find_recording(context: Context, file: str, folder: str) -> Path:
    """The file by its path or its spoken name; with no name, the newest in the folder."""
    from assistant.speech.transcription.saving import is_recording

    place = _folder(context, folder or "downloads")
    if file:
        for base in [place] if folder else [Path.cwd(), place]:
            if (named := base / Path(file).expanduser()).is_file():
                return named
    recordings = [path for path in place.glob("*") if is_recording(path)]
    if file:
        # A name that was spoken has no reliable case, punctuation or ending.
        spoken = "".join(word for word in words(file) if word != "dot")
        recordings = [path for path in recordings if spoken in ("".join(words(path.stem)), "".join(words(path.name)))]
    if not recordings:
        en, zh = (f"'{file}'", f"“{file}”") if file else ("recording", "录音")
        raise NothingFound(
            context.say(f"There is no {en} in {place}. Give its path.", f"{place} 里没有{zh}，请给出路径。")
        )
    return max(recordings, key=lambda path: path.stat().st_mtime)


def _folder(context: Context, name: str) -> Path:
    if known := opener.named_path(name, name):
        return Path(known).expanduser()
    same_name = (path for path in Path.home().glob("*") if path.name.casefold() == name.casefold())
    for path in (Path(name).expanduser().absolute(), *same_name):
        if path.is_dir():
            return path
    raise NothingFound(
        context.say(f"There is no folder '{name}'. Give its path.", f"没有“{name}”这个文件夹，请给出路径。")
    )

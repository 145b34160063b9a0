"""`assistant transcribe`: recordings into text or subtitles."""

import argparse
import asyncio
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assistant.audio.files import UnreadableRecording
from assistant.cli.options import add_speech_options
from assistant.cli.output import note, progress_bar, show, warn
from assistant.config import load_settings
from assistant.errors import AssistantError
from assistant.speech.transcription.formats import FORMATS, pieces
from assistant.speech.transcription.job import Job, Transcriber
from assistant.speech.transcription.saving import recordings_in, save
from assistant.threads import in_thread

_STANDARD_INPUT = Path("-")


def configure(parser: argparse.ArgumentParser) -> None:
    files = parser.add_argument(
        "files", nargs="+", action="extend", type=Path, metavar="FILE", help="a recording, a folder, or - for stdin"
    )

    class SpeakersOption(argparse.Action):
        """What follows the flag is the number of speakers if it is a number, and else a recording."""

        def __call__(self, _: object, args: argparse.Namespace, value: Any, flag: str | None = None) -> None:
            args.speakers = int(value) if value and value.isdecimal() else True
            if value and args.speakers is True:
                args.files, files.required = [*(args.files or []), Path(value)], False

    parser.add_argument(
        "--speakers", nargs="?", action=SpeakersOption, default=False, metavar="N", help="label who speaks; N if known"
    )
    parser.add_argument("--format", choices=FORMATS, default="txt", type=str.lower)
    parser.add_argument("--timestamps", action="store_true", help="start each paragraph of text with its time")
    parser.add_argument(
        "--output-dir", type=Path, metavar="DIR", help="default: standard output for one file, else the current folder"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a different transcript of the same name")
    add_speech_options(parser, model_setting="transcribe_model")
    parser.add_argument("--vocabulary", metavar="TERMS", help="names and jargon, with commas between")
    parser.add_argument("--device", help="cpu or cuda")
    parser.add_argument("--threads", metavar="N", help="cores to use (default: all)")


def run(args: argparse.Namespace) -> int:
    # Ctrl-C is raised in the main thread, and PyAV swallows it if that is where PyAV runs.
    return asyncio.run(in_thread(_transcribe, args))


def _transcribe(args: argparse.Namespace) -> int:
    with progress_bar() as progress:
        transcriber = Transcriber(load_settings(vars(args)), progress)
        if args.output_dir or len(args.files) > 1 or args.files[0].is_dir():
            return _save_all(transcriber, args)
        job = _job(transcriber, args.files[0], args.speakers)
        for piece in _pieces(job, args):
            show(piece, end="")
        job.discard_checkpoint()
    return 0


def _save_all(transcriber: Transcriber, args: argparse.Namespace) -> int:
    status, done = 0, []
    targets = _targets(args)
    taken = {source.resolve() for source in targets}
    for source, target in targets.items():
        try:
            job = _job(transcriber, source, args.speakers)
            saved = save(_pieces(job, args), target, overwrite=args.overwrite and target.resolve() not in taken)
        except UnreadableRecording as error:
            status = 1
            warn(str(error))
            continue
        taken.add(saved.resolve())
        done.append(job)
        note(f"{source} -> {saved}" + ("" if saved == target else f" ({target.name} holds something else)"))
    # Kept until now, so that an interrupted run does not transcribe the finished files again.
    for job in done:
        job.discard_checkpoint()
    return status


def _targets(args: argparse.Namespace) -> dict[Path, Path]:
    """A folder's layout is kept. "a.mp3" and "a.wav" keep their endings, to tell the transcripts apart."""
    names: dict[Path, Path] = {}
    for named in args.files:
        inside = {path: path.relative_to(named) for path in recordings_in(named)} if named.is_dir() else {}
        # An empty folder stays in, to be reported in its turn.
        names |= inside or {named: Path("stdin" if named == _STANDARD_INPUT else named.absolute().name or "folder")}
    stems = Counter(name.with_suffix("") for name in names.values())
    folder = (args.output_dir or Path()).expanduser()
    bare = {source: name if stems[name.with_suffix("")] > 1 else name.with_suffix("") for source, name in names.items()}
    return {source: folder / f"{name}.{args.format}" for source, name in bare.items()}


def _job(transcriber: Transcriber, source: Path, speakers: bool | int) -> Job:
    if source.is_dir():
        raise UnreadableRecording(f"{source} holds no audio or video files. Name the recordings one by one.")
    if source != _STANDARD_INPUT:
        return Job(transcriber, source, speakers)
    if sys.stdin.isatty():
        raise AssistantError("Standard input is the keyboard. Pipe a recording in, or name a file.")
    return Job(transcriber, sys.stdin.buffer, speakers)


def _pieces(job: Job, args: argparse.Namespace) -> Iterator[str]:
    if args.format == "json":
        yield job.transcript().render("json")
    else:
        yield from pieces(job.segments(), args.format, args.timestamps)

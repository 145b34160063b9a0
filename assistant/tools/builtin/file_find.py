"""Finding a file by its name, kind and age."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from assistant import wording
from assistant.desktop.file_search import FileQuery, FoundFile, find_files, folded
from assistant.desktop.names import bare, looked_up
from assistant.locales import pattern
from assistant.text import encodable
from assistant.tools.builtin.arguments import bounds, local_day, name_key, tidy
from assistant.tools.builtin.opener import named_folder
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

MAX_SHOWN = 5
SEARCH_SECONDS = 10

_ENDINGS = {
    "pdf": "pdf",
    "document": "pdf doc docx odt rtf txt md pages wps epub",
    "word": "doc docx odt",
    "text": "txt md",
    "spreadsheet": "xls xlsx xlsm ods csv tsv numbers et",
    "presentation": "ppt pptx odp key dps",
    "picture": "png jpg jpeg gif webp heic svg bmp tif tiff avif",
    "screenshot": "png jpg jpeg webp",
    "video": "mp4 mkv mov avi webm m4v wmv",
    "audio": "mp3 wav flac ogg opus m4a aac wma",
    "recording": "mp3 wav flac ogg opus m4a aac wma mp4 mkv mov webm",
    "archive": "zip tar gz tgz bz2 xz zst 7z rar",
}
_ORDERS: dict[str, Callable[[FoundFile], float]] = {
    "newest": lambda file: -file.changed_at,
    "oldest": lambda file: file.changed_at,
    "largest": lambda file: -file.size,
}


@tool(effect="read", outside_text=True, timeout_seconds=2 * SEARCH_SECONDS)
def file_find(
    context: Context,
    name: str = "",
    kind: str = "",
    folder: str = "",
    since: str = "",
    until: str = "",
    order: Literal["newest", "oldest", "largest"] = "newest",
) -> Result:
    """Find the user's files by words of the name, kind (pdf, picture, folder), and ISO days of the last change."""
    top = named_folder(context, tidy(context, folder)) if folder else Path.home()
    kind = bare(tidy(context, kind))
    kind = looked_up("files", kind) or folded(kind).lstrip("*.")
    query = _query(context, bare(tidy(context, name)), kind, since, until)
    deadline = time.monotonic() + SEARCH_SECONDS
    found, is_complete = find_files(str(top), query, lambda: context.canceled.is_set() or time.monotonic() > deadline)
    if kind == "screenshot":
        found = [file for file in found if re.search(pattern("desktop", "screenshot_names"), folded(file.path))]
    # "cv" is in "opencv" too, so names with the very words go before all others.
    found = [file for file in found if _has_whole_words(file.path, query.words)] or found
    unfinished = "" if is_complete else "\n" + context.reply("system.search_unfinished", seconds=SEARCH_SECONDS)
    if not found:
        raise NothingFound(context.reply("system.no_file", folder=_short(str(top))) + unfinished)
    shown = sorted(found, key=_ORDERS[order])[:MAX_SHOWN]
    heading = context.reply(f"system.files_{order}", count=len(found))
    text = "\n".join([heading, *(_line(context, file, is_folder=query.folders) for file in shown)]) + unfinished
    shown = [file._replace(path=encodable(file.path)) for file in shown]
    return Result(text, [file._asdict() for file in shown], [file.path for file in shown], partial=not is_complete)


def _query(context: Context, name: str, kind: str, since: str, until: str) -> FileQuery:
    endings = () if kind in ("", "any", "folder") else _ENDINGS.get(kind, f"{kind} {kind.removesuffix('s')}").split()
    words = map(_stem, _words(name))
    query = FileQuery(tuple(words), tuple(f".{each}" for each in endings), folders=kind == "folder")
    if since:
        query = replace(query, since=bounds(context, day := local_day(context, since), day)[0].timestamp())
    if until:
        query = replace(query, before=bounds(context, day := local_day(context, until), day)[1].timestamp())
    return query


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+|[^\W\d_a-z]+", folded(text))


def _stem(word: str) -> str:
    """What the singular and the plural both start with, such as "polic"."""
    key = name_key(word)
    return next((stem for stem in (key.removesuffix("y"), key) if len(stem) > 3 and word.startswith(stem)), word)


def _has_whole_words(path: str, words: tuple[str, ...]) -> bool:
    own = _words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", os.path.basename(path))) if words else []  # noqa: PTH119
    return all(not word.isascii() or any(each.startswith(word) for each in own) for word in words)


def _line(context: Context, file: FoundFile, *, is_folder: bool) -> str:
    changed = datetime.fromtimestamp(file.changed_at, context.now().tzinfo).date()
    day = wording.on_day(changed, context.now().date(), context.language)
    key = "system.folder" if is_folder else "system.file"
    return context.reply(key, path=encodable(_short(file.path)), size=wording.size(file.size), day=day)


def _short(path: str) -> str:
    return re.sub(rf"^{re.escape(str(Path.home()))}(?=[\\/]|$)", "~", path)

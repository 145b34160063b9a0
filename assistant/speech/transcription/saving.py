"""Finds recordings, and saves their transcripts without ever replacing another file unasked."""

import filecmp
import itertools
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from assistant.errors import AssistantError
from assistant.files import replacing

# Only for choosing among the files of a folder. A file that is named is read whatever it is called.
_RECORDING_SUFFIX = re.compile(
    r"\.(?:3g[2p]|aac|ac3|aif[cf]?|amr|ape|asf|au|avi|caf|flac|flv|m2?ts|m4[abv]|mk[av]|mov|mp[234]|mpe?g|og[agv]|opus"
    r"|spx|ts|w64|wave?|web[am]|wm[av]|wv)"
)


def is_recording(path: Path) -> bool:
    return bool(_RECORDING_SUFFIX.fullmatch(path.suffix.lower())) and not path.name.startswith(".") and path.is_file()


def recordings_in(folder: Path) -> list[Path]:
    """Subfolders too, but not hidden ones."""
    found = filter(is_recording, folder.rglob("*"))
    return sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))


def save(pieces: Iterable[str], target: Path, *, overwrite: bool = False) -> Path:
    """Returns where the text went: `target`, or "name (2).txt" if that holds something else.

    A folder that cannot be written is found before the work is done, and nothing is in it until the work is over.
    """
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=target.parent).close()
        text = "".join(pieces)
        with replacing(target) as draft:
            draft.write_text(text, encoding="utf-8")
            return target if overwrite else Path(shutil.move(draft, _free_name(target, draft)))
    except OSError as error:
        raise AssistantError(f"{target} cannot be written: {error.strerror}. Choose another folder.") from None


def _free_name(target: Path, draft: Path) -> Path:
    numbered = (target.with_stem(f"{target.stem} ({number})") for number in itertools.count(2))
    names = itertools.chain([target], numbered)
    return next(name for name in names if not name.exists() or filecmp.cmp(name, draft, shallow=False))

"""What a source of audio yields. Cheap to import."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from assistant.audio.files import Samples


@dataclass(frozen=True)
class AudioBlock:
    """Samples as they arrived, and the audio time of the last one."""

    samples: Samples
    ended_seconds: float


class AudioGap(Enum):
    """Why the audio breaks off."""

    CLOSED = auto()
    LOST = auto()
    END = auto()

"""Writes meeting minutes from a recording or a transcript, and a requirements document from a spoken idea."""

from .minutes import meeting_minutes, meeting_transcript
from .requirements import requirements_document
from .saving import writing_save

__all__ = ["meeting_minutes", "meeting_transcript", "requirements_document", "writing_save"]

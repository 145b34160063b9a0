"""Recordings into text, subtitles or JSON. `job.py` is the way in."""

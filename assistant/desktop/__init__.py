"""The desktop around the assistant: volume, media, windows, notifications."""

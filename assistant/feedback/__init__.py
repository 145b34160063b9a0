"""Sounds, notifications and spoken replies."""

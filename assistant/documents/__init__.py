"""Reads the files in the user's folders into passages."""

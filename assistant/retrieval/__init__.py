"""Finds stored text by words and by meaning, and judges whether it answers a question."""

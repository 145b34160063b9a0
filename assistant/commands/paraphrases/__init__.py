"""Reads the wordings that the examples miss, with a classifier and a tagger learned from whole sentences."""

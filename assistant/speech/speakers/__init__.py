"""Tells who said what, by voice. Voice prints are only ever in memory."""

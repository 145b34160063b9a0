"""Offers the selections that it reads from standard input, and ends when other programs have replaced them all."""

import marshal
import sys

from assistant.desktop.selections import connected

with connected() as selections:
    for name, formats in marshal.load(sys.stdin.buffer).items():
        selections.offer(name, formats)
    while selections.offered:
        selections.serve(None)

import sys
from pathlib import Path

from assistant.cli.main import main

# "python -m" makes the current directory importable, and code is never loaded from there.
if sys.path[0] == str(Path.cwd()):
    del sys.path[0]

main()

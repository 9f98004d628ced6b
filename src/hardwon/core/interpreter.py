"""Starts more of Hardwon in another process."""

import sys
from pathlib import Path


def running(module: str) -> list[str]:
    """The command that runs a module's `main()` from this same installation, whatever the current folder holds."""
    start = f"import sys; sys.path.append(sys.argv[1]); from {module} import main; main()"
    return [sys.executable, "-I", "-c", start, str(Path(__file__).parents[1])]

"""Usage: record_command.py COMPILER COMMAND...

Runs a command of CMake's that compiles or links, and notes the arguments after COMPILER in `<its output>.command`.
"""

import json
import os
import shlex
import sys
from pathlib import Path


def expanded(word: str) -> list[str]:
    """CMake moves the words of a long command into a response file, which does not outlast the command."""
    return shlex.split(Path(word[1:]).read_text()) if word.startswith("@") else [word]


if __name__ == "__main__":
    compiler, *command = sys.argv[1:]
    arguments = [word for written in command[command.index(compiler) + 1 :] for word in expanded(written)]
    output = arguments[arguments.index("-o") + 1]
    Path(f"{output}.command").write_text(json.dumps({"folder": os.getcwd(), "arguments": arguments}))
    os.execvp(command[0], command)

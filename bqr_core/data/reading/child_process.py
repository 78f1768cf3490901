"""Runs ``child_program.py`` on a file, and passes on what it prints."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Generator
from pathlib import Path
from typing import IO, Any, cast

from bqr_core.data.reading.limits import Limits
from bqr_core.errors import InputError

_PROGRAM = Path(__file__).with_name("child_program.py")
_BYTES_PER_CELL = 48


def read_in_child(job: list[Any], content: bytes, limits: Limits, damaged: str, swollen: str) -> Generator:
    """``job`` is a function's name and its arguments. The child's failure is refused as ``damaged`` or ``swollen``."""
    memory = 2**29 + min(4 * limits.size, 500 * len(content)) + _BYTES_PER_CELL * limits.cells
    request = json.dumps([job[0], memory, 30 + len(content) // 50_000, job[1:]])
    command, pipe = [sys.executable, "-P", str(_PROGRAM), request], subprocess.PIPE
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread would reserve memory
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as child:
        try:
            with contextlib.suppress(OSError), cast(IO[bytes], child.stdin) as stdin:
                stdin.write(content)
            size = 0
            while (line := cast(IO[bytes], child.stdout).readline(limits.size + 1)).endswith(b"\n"):
                limits.check_size(size := size + len(line), unpacked=True)
                yield json.loads(line)
            limits.check_size(size + len(line), unpacked=True)
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        raise InputError(damaged if child.returncode == 1 else swollen)

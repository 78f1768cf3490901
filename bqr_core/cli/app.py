"""``bqr app``: start the web app, as another program."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from bqr_core.data.paths import app_folder
from bqr_core.errors import InputError


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("app", help="open the app in a browser", description="Start BQR Explorer.")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next free one")
    parser.add_argument("--address", metavar="A", help="default: 127.0.0.1, this computer only; 0.0.0.0 lets others in")
    parser.add_argument("--samples", type=Path, metavar="DIR", help="add the tables in this folder to the samples")


def run(args: argparse.Namespace) -> int:
    command = [sys.executable, "-m", "streamlit", "run", str(app_folder() / "app.py")]
    environment = dict(os.environ)
    if args.port is not None:
        if not 0 < args.port < 2**16:
            raise InputError(f"--port must be from 1 to 65535, not {args.port}.")
        command.append(f"--server.port={args.port}")
    if args.address:
        command.append(f"--server.address={args.address}")
    if args.samples:
        if not args.samples.is_dir():
            raise InputError(f"--samples: {args.samples} is not a folder. Give the folder that holds your tables.")
        environment["BQR_SAMPLES_DIR"] = str(args.samples.resolve())
        from bqr_core.data.samples import folder_notes

        for note in folder_notes(str(args.samples)):
            print(f"bqr: --samples: {note}", file=sys.stderr, flush=True)
    if os.name == "posix":
        os.execve(sys.executable, command, environment)  # so that a signal meant for the app reaches it
    try:
        return subprocess.call(command, env=environment)
    except KeyboardInterrupt:
        return 0

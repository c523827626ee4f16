"""Runs the program that checks the JavaScript."""

import os
import subprocess

from deno import find_deno_bin


def deno(*arguments):
    settings = os.environ | {"DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}
    command = [find_deno_bin(), *map(str, arguments)]
    return subprocess.run(command, env=settings, capture_output=True, text=True)

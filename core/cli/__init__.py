"""The ``bedside`` command: a thin twin of the pages."""

import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from importlib import import_module

from core.cli.arguments import parse
from core.execution.garbage import collect_garbage_rarely
from core.messages.errors import OUT_OF_MEMORY, InputError


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = parse(sys.argv[1:] if argv is None else argv)
    # The cores go to workers and to requests. A library's threads would only spin beside them.
    for threads in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(threads, "1")
    if arguments.command != "serve":
        collect_garbage_rarely()
    if arguments.command == "predict" and argv is None:
        gc.disable()  # the process makes one pass over one file, and ends
    try:
        # Imported late, so that --help and the home page do not wait for the numerical libraries.
        if arguments.command == "serve":
            import_module("core.server.serve").serve(
                arguments.host,
                arguments.port,
                arguments.public_url,
                open_browser=not arguments.no_browser,
            )
        elif arguments.command == "inspect":
            import_module("core.cli.inspect").inspect(arguments)
        elif arguments.command == "enter":
            import_module("core.cli.enter").enter(arguments)
        elif arguments.command == "fit":
            _fit(arguments)
        else:
            import_module("core.cli.predict").predict(arguments)
    except InputError as error:
        print(f"bedside: {error} {error.flag}".rstrip(), file=sys.stderr)
        return 2
    except MemoryError:
        print(f"bedside: {OUT_OF_MEMORY}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def _fit(arguments: Namespace) -> None:
    from core.execution.workers import workers

    if arguments.workers is not None and arguments.workers < 1:
        raise InputError("--workers takes 1 or more.")
    if arguments.workers == 1:
        import_module("core.cli.fit").fit(arguments, None)
        return
    with closing(workers(arguments.workers)) as pool:
        # The workers load their libraries while this process loads its own.
        pool.warm_up(f"core.studies.{arguments.study}.study")
        import_module("core.cli.fit").fit(arguments, pool)

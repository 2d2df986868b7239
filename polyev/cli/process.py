"""Turns however a command ends into an exit status, with no traceback."""

import io
import os
import signal
import sys

import click

from polyev.cli.commands import polyev

INTERRUPTED = 130


def run() -> int:
    """Run the command line, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper) and isinstance(sys.stdout.buffer, io.RawIOBase):
        # Unbuffered, a write that is cut short says nothing. A buffer tries the rest, and fails.
        sys.stdout = open(1, "w", 1, sys.stdout.encoding, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Unwinding, rather than dying on the spot, removes any half-written file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return int(polyev.main(prog_name="polyev", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        return INTERRUPTED
    except MemoryError:
        cause = "there is not enough memory for this. Thin the data, or allow more memory."
    except OSError as error:
        cause = f"cannot write the output: {error.strerror or error}."
        # What is still buffered would fail again, noisily, at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    except Exception as error:
        cause = f"polyev failed unexpectedly ({error!r}). This is a bug; please report it."
    click.echo(f"Error: {cause}", err=True)
    return 1

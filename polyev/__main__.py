"""The entry point of the `polyev` process."""

import gc
import os
import sys


def main() -> None:
    """Set the process up for a short run, and run the command line."""
    # polyev threads its own blocks. BLAS threads would only slow the import of NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator reserves a gigabyte of addresses, which a cap on memory refuses.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Figures need no backend, and matplotlib refuses to load if Jupyter names one that it lacks.
    os.environ.pop("MPLBACKEND", None)
    # Importing NumPy and matplotlib makes many objects and no garbage worth looking for.
    gc.set_threshold(2_000_000)
    try:
        from polyev.cli.process import run

        status = run()
    except KeyboardInterrupt:
        status = 130
    # Taking the libraries apart again, object by object, would add a twentieth to the run.
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()

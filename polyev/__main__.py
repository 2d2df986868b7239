"""The entry point of the `polyev` process."""

import gc
import os
import sys


def main() -> None:
    """Set the process up for a short run, and run the command line."""
    # polyev threads its own blocks. BLAS threads would only slow the import of NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing SciPy and matplotlib makes many objects and no garbage worth looking for.
    gc.set_threshold(200_000, 20, 20)
    try:
        from polyev.cli.process import run

        status = run()
    except KeyboardInterrupt:
        status = 130
    gc.freeze()  # nor need they be collected on the way out
    sys.exit(status)


if __name__ == "__main__":
    main()

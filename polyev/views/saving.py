"""Writes each file whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from polyev.base.errors import OptionError, PolyevError


def check_targets(targets: Iterable[Path], inputs: Iterable[str | None]) -> None:
    """Refuse targets that cannot be written, or that are inputs. It touches nothing."""
    existing = [path for path in inputs if path and os.path.exists(path)]
    for target in targets:
        if os.path.exists(target) and any(os.path.samefile(target, path) for path in existing):
            raise OptionError(f"{target} is an input, and would be overwritten. Write elsewhere.")
        if os.path.exists(target) and not os.path.isfile(target):
            raise _unwritable(target, "it is not a plain file")
        folder = next(parent for parent in target.absolute().parents if os.path.exists(parent))
        if not folder.is_dir():
            raise _unwritable(target, f"{folder.name} is not a folder")
        for path in (folder, target):
            if os.path.exists(path) and not os.access(path, os.W_OK):
                raise _unwritable(target, "permission denied")


def save(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its target, and only then move them all into place."""
    staged: dict[Path, Path] = {}
    try:
        for target, content in files.items():
            real = Path(os.path.realpath(target))
            real.parent.mkdir(parents=True, exist_ok=True)
            staged[real] = real.with_name(f".polyev-{os.urandom(6).hex()}.part")
            with open(staged[real], "xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if real.exists():
                staged[real].chmod(real.stat().st_mode)
        for target, part in staged.items():
            part.replace(target)
    except OSError as error:
        raise _unwritable(target, (error.strerror or str(error)).lower()) from None
    finally:
        for part in staged.values():
            with suppress(OSError):
                part.unlink()


def _unwritable(target: Path, cause: str) -> PolyevError:
    return PolyevError(f"cannot write {target}: {cause}. Fix that, or write somewhere else.")

"""Writing a file so that a failure leaves the earlier one whole."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from analyzer.errors import OutputError

#: The names of files that are still being written.
DRAFTS = ".*.part"


def is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


def refuse_to_overwrite(target: str | os.PathLike[str] | None, source: object, named_by: str) -> None:
    """`source` is whatever is being read, such as a path or an open file. `named_by` is the target's flag."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    with suppress(OSError, ValueError):
        if target and isinstance(path, str | os.PathLike) and Path(target).is_file() and Path(target).samefile(path):
            raise OutputError(f"{target} is also being read, and would be lost. Give {named_by} another path.")


def write_atomically(path: Path, pieces: Iterable[bytes]) -> None:
    """Write beside `path`, then rename over it."""
    if is_device(path):  # Renaming would replace a device or a pipe instead of feeding it.
        with path.open("wb") as device:
            device.writelines(pieces)
        return
    target = path.resolve()
    draft = target.with_name(DRAFTS.replace("*", os.urandom(6).hex()))
    try:
        with draft.open("wb") as file:
            file.writelines(pieces)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

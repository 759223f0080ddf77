"""The user's cache folder. Whatever is damaged, missing or unwritable there is simply made again."""

import hashlib
import os
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import platformdirs

from analyzer.support.files.writing import UNFINISHED_FILES, write_atomically
from analyzer.support.limits import MOST_CACHE_BYTES

T = TypeVar("T")

_SUFFIX = ".kept"
#: An unfinished file this old was left by a process that was killed.
_SECONDS_TO_WRITE = 3600
_CHECKSUM_BYTES = 32
#: The folders whose code decides a result.
SOLVING = ("cards", "rules", "engines", "games")


def cache_folder() -> Path:
    return Path(os.environ.get("ANALYZER_CACHE") or platformdirs.user_cache_dir("analyzer", appauthor=False))


@cache
def code_digest(*folders: str) -> str:
    """A digest of the source files in these folders of the package. A folder may be a pattern, like `**/kernels`."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for folder in folders:
        if not (paths := sorted(package.glob(f"{folder}/**/*.py"))):  # Stale results would be kept for ever.
            raise FileNotFoundError(package / folder)
        for path in paths:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def from_cache(key: str, make: Callable[[], T]) -> T:
    """What `make` returns, from the cache folder if this code has made it before under this key."""
    key = f"{code_digest(*SOLVING)} {key}"
    if (value := load("graphs", key)) is None:
        value = make()
        store("graphs", key, pickle.dumps(value))
    return cast(T, value)


def load(folder: str, key: str) -> Any:
    """What was pickled under this key, or None unless it is there, whole."""
    with suppress(Exception):  # Another version of numpy may fail to unpickle it, in any way.
        stored = memoryview(_path(folder, key).read_bytes())
        checksum, pickled = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum == _checksum(key, pickled):
            return pickle.loads(pickled)
    return None


def store(folder: str, key: str, pickled: bytes) -> bool:
    """Keep pickled bytes under a key. Returns whether they could be written."""
    path = _path(folder, key)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, [_checksum(key, pickled), pickled])
    except OSError:
        return False
    with suppress(OSError):  # Another process may be tidying too.
        _tidy(path.parent)
    return True


def _path(folder: str, key: str) -> Path:
    return cache_folder() / folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}{_SUFFIX}"


def _checksum(key: str, content: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(content)
    return digest.digest()


def _tidy(folder: Path) -> None:
    """Delete the oldest files beyond `MOST_CACHE_BYTES`, and any that were never finished."""
    total = 0
    for path in sorted(folder.glob(f"*{_SUFFIX}"), key=lambda path: -path.stat().st_mtime):
        total += path.stat().st_size
        if total > MOST_CACHE_BYTES:
            path.unlink()
    for path in folder.glob(UNFINISHED_FILES):
        if path.stat().st_mtime < time.time() - _SECONDS_TO_WRITE:
            path.unlink()

"""The one progress bar, on standard error where that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from analyzer.support.progress import listening


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[], None]]:
    """It moves with whatever work goes on within. What it gives takes it away early, to free the terminal."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(
        console=rich.console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(title, total=None)

        def show(done: int, total: int | None) -> None:
            nonlocal task
            if done == total:  # More work may follow, of a size that is not known yet.
                bar.remove_task(task)
                task = bar.add_task(title, total=None)
            else:
                bar.update(task, completed=done, total=total)

        with listening(show):
            yield bar.stop

"""A progress bar that appears only once the work has taken a while."""
import functools
import sys
import threading
import time
import warnings
from typing import Any

DELAY_SECONDS = 1.0


@functools.cache
def _bar_class() -> Any:
    # Importing tqdm takes longer than a small job. Without ipywidgets it warns, and draws text.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from tqdm.auto import tqdm
    # Its own lock is one of multiprocessing, which starts a lasting process unless workers are forked.
    bar: Any = type("Bar", (tqdm,), {})
    bar.set_lock(threading.RLock())
    return bar


def _can_redraw() -> bool:
    """A log would keep every state of the bar."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """One line in a terminal, or a widget in Jupyter. It is removed at the end."""

    def __init__(self, title: str, is_wanted: bool) -> None:
        self._title = title
        self._is_wanted = is_wanted and _can_redraw()
        self._start = time.monotonic()
        self._bar: Any = None
        self._state = ("", 0, 0)

    def report(self, stage: str, done: int, total: int) -> None:
        """A total of 0 is unknown."""
        self._state = (stage, done, total)
        self.refresh()

    def refresh(self) -> None:
        elapsed = time.monotonic() - self._start
        if not self._is_wanted or elapsed < DELAY_SECONDS:
            return
        stage, done, total = self._state
        if self._bar is None:
            self._bar = _bar_class()(desc=self._title, leave=False, miniters=0, bar_format="{desc}")
            self._bar.start_t -= elapsed
        self._bar.total = total or None
        self._bar.bar_format = "{l_bar}{bar}| {elapsed}" if total else "{desc} [{elapsed}]"
        self._bar.set_description_str(f"{self._title}: {stage}" if stage else self._title, refresh=False)
        self._bar.n = min(done, total)
        self._bar.update(0)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()

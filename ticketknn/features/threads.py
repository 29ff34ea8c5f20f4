"""Work on every core. ONNX Runtime and numpy release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

FEW = 4
"""The first items are done on the caller's thread. A small job then starts no threads, and what
the function loads on first use is loaded once."""
MOST_AHEAD = 64
"""How many items the threads may be ahead of the caller. Ctrl-C waits for no more than these."""
MOST_THREADS = 16
"""A container may see far more cores than it is allowed to keep busy."""


def parallel_map(
    function: Callable[[T], R], items: Iterable[T], *, spare_cores: int = 0
) -> Iterator[R]:
    """Like `map`. The threads go on while the caller makes an item or uses a result.

    A caller that has as much to do as a thread is quicker with a spare core of its own.
    """
    rest = iter(items)
    yield from map(function, islice(rest, FEW))
    if not (following := list(islice(rest, 1))):
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(min(_cores() - spare_cores, MOST_THREADS) or 1) as pool:
        started: deque[Future[R]] = deque()
        for item in chain(following, rest):
            started.append(pool.submit(function, item))
            if len(started) > MOST_AHEAD:
                yield started.popleft().result()
        yield from (future.result() for future in started)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

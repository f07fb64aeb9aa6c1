"""Lets Python read and write while TensorFlow, which needs no interpreter lock, computes."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from geoglot.pipeline.cores import cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_AHEAD = 16  # one thread cannot read and write for more


def overlapped(
    function: Callable[..., Result],
    items: Iterable[Item],
    arguments: Callable[[Item], Sequence[object]],
) -> Iterator[tuple[Item, Result]]:
    """Each item with `function(*arguments(item))`, in order. Only `function` leaves this thread."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:  # a thread would only add to the time of one text
        yield from ((item, function(*arguments(item))) for item in first)
        return
    waiting: deque[tuple[Item, Future[Result]]] = deque()
    ahead = graphs_at_once()
    threads = ThreadPoolExecutor(ahead)
    try:
        for item in chain(first, items):
            waiting.append((item, threads.submit(function, *arguments(item))))
            if len(waiting) > ahead:
                done, future = waiting.popleft()
                yield done, future.result()
        for done, future in waiting:
            yield done, future.result()
    finally:
        threads.shutdown(cancel_futures=True)


def graphs_at_once() -> int:
    """Enough to fill TensorFlow's threads, given how many of them one operation takes."""
    return min(max(_threads("INTEROP") // _threads("INTRAOP"), 2), _MOST_AHEAD)


def _threads(kind: str) -> int:
    given = os.environ.get(f"TF_NUM_{kind}_THREADS", "")
    return (int(given) if given.isdecimal() else 0) or cores()

"""Who runs the tasks: this machine's threads, or a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from kb.errors import KbError, require

Result = TypeVar("Result")
# More threads than this wait for the GIL and the one reader, and only add memory.
_MOST_THREADS = 8


@dataclass
class Workers:
    executor: Executor
    count: int
    remote: bool = False

    def map(
        self, function: Callable[..., Result], tasks: Iterable, **shared: Any
    ) -> Iterator[Result]:
        """Results in order. Work starts at once, and runs only a little ahead of the caller."""
        waiting = iter(tasks)
        running: deque[Future[Result]] = deque()

        def submit(count: int) -> None:
            running.extend(
                self.executor.submit(function, t, **shared) for t in islice(waiting, count)
            )

        def results() -> Iterator[Result]:
            while running:
                result = running.popleft().result()
                submit(1)
                yield result

        submit(self.count * 2 if self.remote else self.count + 1)
        return results()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_workers(jobs: int | None = None) -> Iterator[Workers]:
    """Threads suffice, since NumPy, Polars and SQLite do their work outside the GIL."""
    if jobs is not None and jobs < 1:
        raise KbError("--jobs must be 1 or more.")
    count = jobs or min(cores(), _MOST_THREADS)
    executor = ThreadPoolExecutor(count)
    try:
        yield Workers(executor, count)
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(scheduler: str) -> Iterator[Workers]:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KbError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise KbError(f"The scheduler at {scheduler} has no workers. Start some.") from error
        threads = sum(client.nthreads().values())
        try:
            yield Workers(client.get_executor(pure=False), threads, remote=True)
        except distributed.KilledWorker as error:
            raise OSError("Dask workers keep dying on one task. Give them more memory.") from error

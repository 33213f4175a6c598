"""A lazy, order-preserving map on a thread pool."""

import contextvars
import sys
import threading
from collections.abc import Callable, Generator, Iterable
lazy from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
lazy from queue import SimpleQueue

type Heartbeat = Callable[[], None] | None
"""A callback that a long task calls periodically, and that cancels the task by raising."""

# Maximum number of submitted items per thread. With 4, one slow item does not leave the other threads idle.
PREFETCH_PER_THREAD = 4
# How long closing waits for the reader thread. An iterator cannot be interrupted, and may block forever.
_READER_JOIN_TIMEOUT_SECONDS = 1.0


def map_ordered[Item, Result](
    function: Callable[[Item, Heartbeat], Result], items: Iterable[Item], thread_count: int
) -> Generator[Result]:
    """Yield `function(item, heartbeat)` for each of `items`, in order.

    A separate thread iterates over `items`, so that a finished result is yielded while the iterator blocks. An
    exception from `function` or from `items` is raised after every earlier result has been yielded. `heartbeat` raises
    CancelledError once the generator is closed, which ends the running calls early. With `thread_count` 1, everything
    runs on the calling thread and `heartbeat` is None.
    """
    if thread_count == 1:
        yield from (function(item, None) for item in items)
        return

    executor = ThreadPoolExecutor(thread_count, thread_name_prefix="foveate")
    pending: SimpleQueue[Future[Result] | BaseException | None] = SimpleQueue()  # None follows the last item
    cancelled, free_slots = threading.Event(), threading.Semaphore(PREFETCH_PER_THREAD * thread_count - 1)

    def raise_if_cancelled() -> None:
        if cancelled.is_set():
            raise CancelledError

    def submit_items() -> None:
        try:
            for item in items:
                pending.put(executor.submit(function, item, raise_if_cancelled))
                free_slots.acquire()
                raise_if_cancelled()
            pending.put(None)
        except BaseException as error:
            pending.put(error)

    reader = threading.Thread(
        target=submit_items, name="foveate_reader", daemon=True, context=contextvars.copy_context()
    )
    reader.start()
    try:
        while (entry := pending.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            yield entry.result()
            free_slots.release()
    finally:
        cancelled.set()
        free_slots.release()
        if not sys.is_finalizing():
            executor.shutdown(cancel_futures=True)
            reader.join(_READER_JOIN_TIMEOUT_SECONDS)

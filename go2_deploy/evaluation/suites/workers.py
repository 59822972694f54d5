"""Spreads jobs over local processes or a Dask cluster, and survives the death of a worker."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from types import ModuleType
from typing import Any, Protocol

from go2_deploy.base import process
from go2_deploy.errors import SetupError, disk_fault

Result = dict[str, Any]

_CONNECT_S = 10


class Job(Protocol):
    """It is pickled, and sent to a worker."""

    def run(self, domain: int) -> Result: ...

    def error(self, cause: str) -> Result:
        """The result of a job that was lost."""


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if not process.die_with(parent, signal.SIGKILL):
        os._exit(1)


@contextmanager
def _without_the_script() -> Iterator[None]:
    """A new worker would first run the user's script again, and that would start the suite again."""
    script = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _spread(
    jobs: Iterable[Job],
    slots: int,
    submit: Callable[[Job, int], Future[Result]],
    lost: Callable[[Job, int, BaseException], Result],
) -> Iterator[Result]:
    """Each slot holds one job at a time, so that memory does not grow with the suite."""
    waiting = iter(jobs)
    free = list(range(slots))
    busy: dict[Future[Result], tuple[Job, int]] = {}
    while True:
        while free and (job := next(waiting, None)):
            slot = free.pop(0)
            busy[submit(job, slot)] = job, slot
        if not busy:
            return
        for future in wait(busy, return_when=FIRST_COMPLETED).done:
            job, slot = busy.pop(future)
            free.append(slot)
            error = future.exception()
            fault = disk_fault(error)
            if fault:
                raise fault
            yield lost(job, slot, error) if error else future.result()


def locally(jobs: Iterable[Job], workers: int, first_domain: int) -> Generator[Result, None, None]:
    """Each worker is a pool of its own, so that its death takes no other run with it."""
    pools: dict[int, ProcessPoolExecutor] = {}
    context = multiprocessing.get_context("spawn")
    strangers = multiprocessing.active_children()

    def submit(job: Job, slot: int) -> Future[Result]:
        if slot not in pools:
            pools[slot] = ProcessPoolExecutor(1, context, _start_worker, (os.getpid(),))
        try:
            with _without_the_script():
                return pools[slot].submit(job.run, first_domain + slot)
        except BrokenProcessPool:
            del pools[slot]
            return submit(job, slot)

    def lost(job: Job, slot: int, _: BaseException) -> Result:
        second_try = submit(job, slot)
        return job.error("its worker process died, twice") if second_try.exception() else second_try.result()

    try:
        yield from _spread(jobs, workers, submit, lost)
    finally:
        for child in set(multiprocessing.active_children()) - set(strangers):
            child.kill()
        for pool in pools.values():
            pool.shutdown(cancel_futures=True)


def on_cluster(jobs: Iterable[Job], address: str) -> Generator[Result, None, None]:
    """Dask itself gives a dead worker's job to another."""
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise SetupError("--cluster needs Dask. Install the 'cluster' extra.") from None
    try:
        client = Client(address, timeout=_CONNECT_S)
        client.wait_for_workers(1, timeout=6 * _CONNECT_S)
    except (OSError, ValueError) as error:
        raise SetupError(f"No Dask scheduler with workers at {address}: {error}") from None
    with client:
        executor = client.get_executor(pure=False)
        slots = 2 * sum(client.nthreads().values())
        yield from _spread(
            jobs,
            slots,
            lambda job, _: executor.submit(job.run, 0),
            lambda job, _, error: job.error(f"the cluster lost it: {error}"),
        )

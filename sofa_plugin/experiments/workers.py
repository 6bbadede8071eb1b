"""Runs jobs in other processes: on this machine, or on a Ray cluster."""

import errno
import logging
import math
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import cv2

from sofa_plugin.errors import describe
from surreal_native import InputError, SurrealWarning, UnavailableError, as_whole_number
from surreal_native.backend import cuda
from surreal_native.backend.choice import KEEP_TO_GPU

VISIBLE = "CUDA_VISIBLE_DEVICES"
TRIES = 3
MAX_WORKERS = 4096
# The same for any number of workers, as a sum's rounding may depend on it.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


@dataclass(frozen=True)
class Failure:
    error: BaseException
    reason: str


def cores() -> int:
    """Those that this process may use, also in a container."""
    import loky

    return int(loky.cpu_count())


def limit_threads(count: int) -> None:
    """Before the process's first frame. With 0 threads of its own, Mesa's renderer works in the caller's."""
    os.environ.update(SURREAL_THREADS=str(count), LP_NUM_THREADS=str(count if count > 1 else 0))
    cv2.setNumThreads(count)


def gpus(count: int) -> list[str]:
    """The first so many that this process sees, as CUDA_VISIBLE_DEVICES names them."""
    listed = os.environ.get(VISIBLE)
    return [name.strip() for name in listed.split(",")][:count] if listed else list(map(str, range(count)))


def work[Task](job: Callable[[Task], Any], task: Task, threads: int) -> tuple[Any, list[str]]:
    """In a worker. Returns the job's result or its Failure, and its warnings."""
    limit_threads(threads)
    os.environ[KEEP_TO_GPU] = "1"
    with warnings.catch_warnings(record=True) as caught:
        try:
            result = job(task)
        except (Exception, SystemExit) as error:
            result = Failure(error, describe(error))
    return result, [str(warning.message) for warning in caught]


def follow(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this process when that is gone."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Processes:
    """Each is a pool of its own, so that one's crash costs the others nothing. They take the GPUs in turn."""

    crash: type[BaseException] = BrokenExecutor

    def __init__(self, count: int | None, jobs: int) -> None:
        self.count = min(count or cores(), jobs)
        self._pools: dict[int, Any] = {}
        self._gpus = gpus(cuda.device_count())

    def submit[Task](self, slot: int, job: Callable[[Task], Any], task: Task) -> Future[Any]:
        from loky import ProcessPoolExecutor

        if slot not in self._pools:
            own = ONE_THREAD | ({VISIBLE: self._gpus[slot % len(self._gpus)]} if self._gpus else {})
            self._pools[slot] = ProcessPoolExecutor(1, initializer=follow, initargs=[os.getpid()], env=own)
        try:
            return self._pools[slot].submit(work, job, task, max(cores() // self.count, 1))
        except BrokenExecutor:
            self._pools.pop(slot).shutdown(kill_workers=True)
            return self.submit(slot, job, task)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.shutdown(kill_workers=True)


class Cluster:
    """A job takes one of the cluster's CPUs, and its share of a GPU if the cluster has any."""

    def __init__(self, address: str, count: int | None, jobs: int) -> None:
        try:
            import ray
        except ImportError:
            raise UnavailableError("a cluster needs Ray: pip install ray, or install SurReal's extra [ray]") from None
        self._ray, self._ours = ray, not ray.is_initialized()
        self.crash: type[BaseException] = ray.exceptions.WorkerCrashedError
        if self._ours:
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise InputError(f"there is no Ray cluster at {address}: {error}") from None
        self.count = min(count or max(int(ray.cluster_resources().get("CPU", 0)), 1), jobs)
        available = ray.cluster_resources().get("GPU", 0)
        share = 10_000 // math.ceil(self.count / available) / 10_000 if available else 0  # Ray counts in such parts
        self._work: Any = ray.remote(num_cpus=1, num_gpus=share, max_retries=0)(work)
        self._tasks: dict[int, tuple[Future[Any], Any]] = {}

    def submit[Task](self, slot: int, job: Callable[[Task], Any], task: Task) -> Future[Any]:
        reference = self._work.remote(job, task, 1)
        self._tasks[slot] = reference.future(), reference
        return self._tasks[slot][0]

    def close(self) -> None:
        for future, reference in self._tasks.values():
            if not future.done():
                self._ray.cancel(reference, force=True)
        if self._ours:
            self._ray.shutdown()


class Workers(AbstractContextManager["Workers"]):
    """Use it in a `with` block. Without a `count`, there is one for each core, up to one for each of the `jobs`."""

    def __init__(self, count: int | None, ray: str | None, jobs: int) -> None:
        count = count if count is None else as_whole_number("workers", count, 1, MAX_WORKERS)
        self._pool = Cluster(ray, count, jobs) if ray else Processes(count, jobs)
        self._running: dict[Future[Any], tuple[int, Any, int]] = {}  # its slot, its task and which try it is
        self._warned: set[str] = set()

    def map[Task](self, job: Callable[[Task], Any], tasks: Iterable[Task]) -> Iterator[tuple[Task, Any]]:
        """Each task with its result, or with the last Failure of its tries, as they end. A full disk is raised."""
        waiting, free = deque((task, 1) for task in tasks), list(range(self._pool.count))[::-1]
        while waiting or self._running:
            while waiting and free:
                slot, (task, attempt) = free.pop(), waiting.popleft()
                self._running[self._pool.submit(slot, job, task)] = slot, task, attempt
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                slot, task, attempt = self._running.pop(future)
                free.append(slot)
                result = self._result(future)
                if isinstance(result, Failure) and attempt < TRIES and not isinstance(result.error, InputError):
                    waiting.appendleft((task, attempt + 1))
                else:
                    yield task, result

    def _result(self, future: Future[Any]) -> Any:
        if error := future.exception():
            died = isinstance(error, self._pool.crash)
            return Failure(error, "its worker crashed or was killed" if died else f"{type(error).__name__}: {error}")
        result, messages = future.result()
        for message in sorted(set(messages) - self._warned):
            warnings.warn(message, SurrealWarning, stacklevel=1)
        self._warned.update(messages)
        if isinstance(result, Failure) and getattr(result.error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT):
            raise result.error
        return result

    def __exit__(self, *_: object) -> None:
        self._pool.close()

"""Where a sweep's runs happen: in a pool on this machine, or in one on each Dask worker."""

from __future__ import annotations

import importlib
import sys
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, TimeoutError
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from shepherd_ros.experiments.workers import ONE_THREAD, Pool
from shepherd_ros.support.errors import InputError, ShepherdError
from shepherd_ros.support.optional import require

_CONNECT_SECONDS = 10
_EARLY = 4  # processes that start before it is known how many runs there are
ALONE = (*ONE_THREAD, "TQDM_DISABLE")
_pools: dict[str, Pool] = {}  # on a Dask worker, one for each sweep, as its code may be another


class Place(NamedTuple):
    submit: Callable[..., Future[Any]]  # as a pool's
    share: Callable[[Any], Any]  # prepares a dict that many runs need, so that it is sent once
    everywhere: Callable[..., list[Any]]  # lists a function's results on all the machines
    cores: int = 1  # of this machine, for the pictures


@contextmanager
def open_place(jobs: int, scheduler: str | None = None) -> Iterator[Place]:
    """`jobs` local processes, which open no port, or else the workers of a Dask scheduler."""
    if scheduler is None:
        with closing(_new_pool(jobs)) as pool:
            pool.keep_idle(min(jobs, _EARLY))
            yield Place(pool.submit, dict, lambda call, *given: [call(*given)], jobs)
        return
    with _connect(scheduler) as client:

        def everywhere(*call: Any) -> list[Any]:
            client.wait_for_workers(1)
            return list(client.run(*call, on_error="ignore").values())

        submit = partial(client.get_executor(pure=False).submit, _call, sweep := uuid.uuid4().hex)
        try:
            yield Place(submit, partial(client.submit, dict), everywhere)
        finally:
            if client.status == "running":
                client.run(_close, sweep, on_error="ignore")


def wait_for(future: Future[Any]) -> bool:
    """Whether it has a result in the end."""
    while not future.done():
        with suppress(CancelledError, TimeoutError):  # or Windows would not notice Ctrl-C
            future.exception(timeout=0.5)
    return not (future.cancelled() or future.exception())


def _connect(address: str) -> Any:
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("--scheduler: is blank. Give an address such as tcp://HOST:8786.")
    require("distributed")
    from distributed import Client

    try:
        client = Client(address.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler: {error}. Write it as tcp://HOST:8786.") from None
    except OSError:
        raise ShepherdError(
            f"no Dask scheduler answered at {address} within {_CONNECT_SECONDS} s."
        ) from None
    if not client.nthreads():
        print(f"The scheduler at {address} has no worker yet. Waiting for one.", file=sys.stderr)
    return client


def _new_pool(size: int) -> Pool:
    return Pool(size, _warm_up, dict.fromkeys(ALONE, "1"))


def _warm_up() -> None:
    with suppress(ShepherdError):  # the sweep reports it
        importlib.import_module("shepherd_ros.experiments.sweep.run")
        importlib.import_module("shepherd_ros.support.compiled").warm_up()


def _call(sweep: str, *call: Any, timeout: float | None) -> Any:
    for other in set(_pools) - {sweep}:  # one that was killed has closed nothing
        _pools[other].keep_idle(0)
    return _pools.setdefault(sweep, _new_pool(1)).call(*call, timeout=timeout)


def _close(sweep: str) -> None:
    _pools.setdefault(sweep, _new_pool(1)).close()  # which also refuses runs that come late

"""Run a sweep: what is not yet in its folder, on this machine or on a cluster."""

from __future__ import annotations

import importlib
import os
import queue
import sys
from collections import Counter
from collections.abc import Callable, Container
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from shepherd_ros.experiments.sweep import checks, inputs, sources, store
from shepherd_ros.experiments.sweep.places import Place
from shepherd_ros.experiments.sweep.plan import Arm, Sweep
from shepherd_ros.experiments.sweep.run import attempt
from shepherd_ros.experiments.sweep.store import SweepResults
from shepherd_ros.experiments.sweep.tables import summary_text, write_tables
from shepherd_ros.experiments.workers import WorkerError
from shepherd_ros.support import interrupts
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.support.progress import progress

_FAILURES_TOLD = 10
_MANY_TIMES = 5  # the starts of an evaluation


def complete(
    sweep: Sweep, out: str | os.PathLike[str], place: Place, summarise: bool = True
) -> SweepResults:
    """Do the missing runs, and write the tables, even if cut short. Then summarise and plot."""
    for note in sweep.notes:
        print(note, file=sys.stderr)
    submit = _submitter(sweep, place)
    checks.check(sweep, Path(os.path.expanduser(out)), submit)
    with store.claimed(out, "sweep") as folder:
        records = store.resume(folder, sweep.runs(), sources.software())
        _drop_outdated(sweep, place, records)
        announce_long_runs(sweep, records)
        errors: dict[str, str] = {}
        results = SweepResults(sweep, folder, records, errors)
        try:
            try:
                _run_missing(sweep, folder, submit, records, errors)
            finally:
                with interrupts.held():
                    write_tables(results)
            if summarise:
                _summarise(results, place.cores)
        except (KeyboardInterrupt, ShepherdError):
            print(f"{len(records):,} runs are kept. The same command resumes.", file=sys.stderr)
            raise
        return results


def _summarise(results: SweepResults, cores: int) -> None:
    with progress("plotting"):
        from shepherd_ros.experiments.sweep.plotting import write_plots

        store.write_text(results.folder / "summary.md", summary_text(results) + "\n")
        write_plots(results, cores)


def _submitter(sweep: Sweep, place: Place) -> Callable[..., Future[Any]]:
    """It calls `function(recipe, ..., bundle)` for an arm, and sends the same files only once."""
    shared: dict[tuple[int, ...], Any] = {}

    def submit(function: Callable[..., Any], arm: Arm, *given: Any) -> Future[Any]:
        files = tuple(id(part["files"]) for part in sources.parts(arm.bundle).values())
        if files not in shared:
            shared[files] = arm.bundle and place.share(arm.bundle)
        return place.submit(function, arm.recipe, *given, shared[files], timeout=sweep.timeout)

    return submit


def _drop_outdated(sweep: Sweep, place: Place, records: dict[str, store.Record]) -> None:
    folders = {key: sources.folders(arm.bundle) for key, (arm, _) in sweep.runs().items()}
    with progress("checking the files that the runs read"):
        look = partial(place.everywhere, inputs.stamps)
        reasons = inputs.outdated(records, folders, look)
    for reason, count in Counter(reasons.values()).most_common(_FAILURES_TOLD):
        print(f"Redoing {count:,} of {len(records):,} stored runs: {reason}.", file=sys.stderr)
    for key in reasons:
        del records[key]
    if unsure := sum(inputs.OPAQUE in record.get("inputs", ()) for record in records.values()):
        print(
            f"Keeping {unsure:,} stored runs that used native code or another program. What that "
            "reads is checked only in the controller's folder, and where the settings name it. "
            "If it reads another file that has changed, choose a new folder with --out.",
            file=sys.stderr,
        )


def announce_long_runs(sweep: Sweep, done: Container[str]) -> None:
    """The bar tells the time that is left only once a run has ended, which may be hours away."""
    missing = (arm for key, (arm, _) in sweep.runs().items() if key not in done)
    long = [arm for arm in missing if 0 < _MANY_TIMES * arm.usual_starts <= _sample(arm)]
    if long:
        worst = min(long, key=lambda arm: arm.usual_starts / _sample(arm))
        print(
            f"This may take long. The file sets no 'starts', so {worst.label} on {worst.task} "
            f"plays {_sample(worst):,} in each run, where 'shepherd evaluate' plays "
            f"{worst.usual_starts:,}. Such runs still to do: {len(long):,}. For fewer starts, "
            f"press Ctrl-C, add 'starts: {worst.usual_starts}', and choose another folder.",
            file=sys.stderr,
        )


def _sample(arm: Arm) -> int:
    return int(arm.recipe["starts"]) if arm.usual_starts else 0


def _run_missing(
    sweep: Sweep,
    folder: Path,
    submit: Callable[..., Future[Any]],
    records: dict[str, store.Record],
    errors: dict[str, str],
) -> None:
    runs, keys = sweep.runs(), {}
    ended: queue.SimpleQueue[Future[store.Record]] = queue.SimpleQueue()
    with progress(sweep.name, len(runs), "runs") as bar:
        bar.n = bar.last_print_n = bar.initial = len(records)
        for key, (arm, seed) in runs.items():
            if key not in records:
                future = submit(attempt, arm, seed)
                keys[future] = key
                future.add_done_callback(ended.put)
        importlib.import_module("shepherd_ros.experiments.sweep.plotting")  # while there is time
        while keys:
            with suppress(queue.Empty):  # with no timeout, Windows would not notice Ctrl-C
                future = ended.get(timeout=0.5)
                (arm, seed), answer = runs[key := keys.pop(future)], _answer(future)
                if "error" not in answer:
                    record = {"recipe": arm.recipe, "seed": seed, **answer}
                    records[key] = store.save_run(folder, key, record)
                else:
                    errors[key] = answer["error"]
                    if len(errors) <= _FAILURES_TOLD:
                        told = f"failed: {arm.label} on {arm.task}, seed {seed}: {errors[key]}"
                        bar.write(told, file=sys.stderr)
                bar.update()


def _answer(future: Future[store.Record]) -> store.Record:
    if future.cancelled():
        raise ShepherdError("the scheduler has gone, or has cancelled the runs.")
    if isinstance(error := future.exception(), WorkerError):
        return {"error": str(error)}
    if error:
        return {"error": f"its worker failed: {type(error).__name__}: {error}"}
    return future.result()

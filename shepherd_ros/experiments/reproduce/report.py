"""The papers' experiments, and the report that sets their figures beside ours."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from shepherd_ros.experiments.pictures import paper_style
from shepherd_ros.experiments.reproduce import claims, grid_world, origin, state_space, tables
from shepherd_ros.experiments.reproduce.charts import CHARTS
from shepherd_ros.experiments.reproduce.origin import Origin
from shepherd_ros.experiments.sweep import file, store
from shepherd_ros.experiments.sweep.places import Place
from shepherd_ros.experiments.sweep.plotting import write_plots
from shepherd_ros.experiments.sweep.runner import complete
from shepherd_ros.experiments.sweep.sources import software
from shepherd_ros.experiments.sweep.store import SweepResults
from shepherd_ros.support.cores import usable_cores
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.progress import progress
from shepherd_ros.support.values import Value

STATE_SPACE = "state-space"
EXPERIMENTS = {
    STATE_SPACE: "The growth of the state space (Baumann, Figure 4.9)",
    "mountain-car": "The mountain car (Baumann, sections 10.2 to 10.5)",
    "random-world": "The random world (Baumann, section 10.6)",
    "shepherding": "Shepherding (Baumann, section 10.7)",
    "shepherding-printed": "Shepherding with the printed learners (Baumann, section 10.7)",
    "grid-world": "The grid world (Fernández and Borrajo, sections 2 and 3)",
    "office": "The office (Fernández and Borrajo, section 4)",
    **{name: chart.title for name, chart in CHARTS.items()},
}
_PREFACE = """# Published and measured

A column marked "published" is copied from the paper, and a dash means that it prints no figure. One
marked "ours" was measured by `shepherd reproduce`, and is a mean over the seeds unless its heading
says otherwise. Where the seeds differ, Student's 95% interval follows in brackets, cut to what the
figure can be. Steps and rounds count a failure at the episode's limit.

- M. Baumann. *Learning Shepherding Behavior.* Dissertation, University of Paderborn, 2015. This is
  "the thesis".
- F. Fernández and D. Borrajo. On Determinism Handling While Learning Reduced State Space
  Representations. *ECAI 2002*, pp. 380-384.
- D. Strömbom et al. Solving the shepherding problem: heuristics for herding autonomous, interacting
  agents. *J. R. Soc. Interface* 11, 2014.
- A. Lama and M. di Bernardo. Shepherding and herdability in complex multiagent systems.
  *Phys. Rev. Research* 6, 2024."""
_MORE = {
    "grid-world": grid_world.report,
    "shepherding": claims.report,
    "shepherding-printed": claims.report,
}


def reproduce(
    names: Sequence[str],
    out: str | os.PathLike[str],
    place: Place,
    full: bool = False,
    seeds: int | str | None = None,
) -> tuple[Path, list[SweepResults]]:
    """Run these experiments, or all. Returns the report, which covers all that the folder has."""
    chosen = _chosen(names or EXPERIMENTS)
    sweeps = {
        name: CHARTS[name].sweep(name, full, seeds)
        if name in CHARTS
        else file.load(name, not full, seeds)
        for name in chosen
        if name != STATE_SPACE
    }
    finished = []
    with store.claimed(out, "reproduce") as folder:
        is_resumed = {  # refuse now, rather than hours from now
            name: bool(store.resume(folder / name, sweep.runs(), software()))
            for name, sweep in sweeps.items()
        }
        for name in chosen:
            if name == STATE_SPACE:
                about = "\n".join(origin.about(name, [origin.this_install()]))
                _write(folder / name, about, state_space.report(folder / name), [])
                continue
            with store.claimed(folder / name, "sweep") as own:
                made = Origin.begin(sweeps[name], full, own, is_resumed[name])
            finished.append(complete(made.sweep, own, place, name not in CHARTS))
            _write_measured(made, finished[-1])
    return folder / "report.md", finished


def report_so_far(names: Sequence[str], out: str | os.PathLike[str]) -> tuple[Path, list[str]]:
    """Report the seeds that are finished. Returns the report, and a line on each experiment.

    It runs nothing and takes no lock, so it can look at a run that goes on, or at an older one.
    """
    folder, lines = Path(os.path.expanduser(out)).absolute(), []
    begun = [name for name in EXPERIMENTS if (folder / name / origin.FILE).is_file()]
    if not (chosen := [name for name in _chosen(names or begun) if name != STATE_SPACE]):
        raise InputError(f"{folder}: holds no runs to report. Leave out --report-only.")
    for name in chosen:
        made, records = Origin.load(own := folder / name), store.read_runs(own)
        sweep = made.whole_seeds(records)
        counts = f"{len(sweep.seeds):,} of {len(made.sweep.seeds):,} seeds"
        lines.append(f"{name}: {counts} are finished, and {len(records):,} runs in all.")
        if sweep.seeds:
            results = SweepResults(sweep, own, records, {})
            if name not in CHARTS:
                with progress("plotting"):
                    write_plots(results, usable_cores())
            _write_measured(made, results)
    if not (report := folder / "report.md").exists():
        raise InputError(" ".join([*lines, "There is nothing to report yet."]))
    return report, lines


def _chosen(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(Value(name, "experiment").choice(EXPERIMENTS) for name in names))


def _write_measured(made: Origin, results: SweepResults) -> None:
    about, settings = made.describe(results.sweep), origin.settings_tables(results.sweep)
    _write(results.folder, about, _measured(results), settings)


def _measured(results: SweepResults) -> Iterator[str]:
    name = results.sweep.name
    if results.errors:
        yield f"**{len(results.errors):,} runs failed and are left out.** See results.csv."
    if name in CHARTS:
        yield from CHARTS[name].report(results)
        return
    for table in tables.published(name):
        yield from tables.side_by_side(table, results)
    if name in _MORE:
        yield from _MORE[name](results)


def _write(folder: Path, about: str, findings: Iterable[str], settings: Iterable[str]) -> None:
    """One experiment's report, and then that of them all. `findings` draws as it is read."""
    with progress("writing the report"), paper_style():
        parts = [f"## {EXPERIMENTS[folder.name]}", about, *findings]
    parts += [*tables.differences(folder.name), "### Figures"]
    for path in sorted(folder.glob("[!.]*.png")):
        others = (each for end in (".pdf", ".svg") if (each := path.with_suffix(end)).exists())
        links = ", ".join(f"[{each.suffix[1:].upper()}]({each.name})" for each in others)
        parts.append(f"![{path.stem}]({path.name})\n{links}".strip())
    store.write_text(folder / "report.md", "\n\n".join([*parts, *settings]) + "\n")
    _gather(folder.parent)


def _gather(folder: Path) -> None:
    paths = [path for name in EXPERIMENTS if (path := folder / name / "report.md").exists()]
    parts = [p.read_text(encoding="utf-8").replace("](", f"]({p.parent.name}/") for p in paths]
    store.write_text(folder / "report.md", "\n".join([f"{_PREFACE}\n", *parts]))

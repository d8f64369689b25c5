"""`shepherd compress`: the optimal policy as a small neuron file."""

from __future__ import annotations

import argparse
import json
import shlex

from shepherd_ros.support import interrupts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", metavar="SCENARIO", help="a built-in name or a file")
    parser.add_argument("--out", required=True, metavar="FILE.npz", help="the file to write")
    parser.add_argument("--seed", default="0", help="a seed gives the same file (default: 0)")
    parser.add_argument(
        "--effort", default="1", help="how long to look for fewer neurons (default: 1)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from shepherd_ros.controllers import neuron_file
    from shepherd_ros.support.chance import MAX_SEED
    from shepherd_ros.support.values import Value
    from shepherd_ros.world.lookup import load_grid

    scenario = load_grid(
        arguments.scenario,
        "It has no optimal policy to compress. Learn a neuron file: "
        f"shepherd train {shlex.quote(arguments.scenario)}",
    )
    path = neuron_file.new_path(arguments.out)
    seed = Value(arguments.seed, "--seed").integer(0, MAX_SEED)
    effort = Value(arguments.effort, "--effort").number(0.0)

    from shepherd_ros.learning.compress import ever_smaller

    policy = None
    try:
        for policy in ever_smaller(scenario, seed, effort):  # noqa: B007
            pass
    finally:  # every result is optimal, so Ctrl-C keeps the latest
        if policy is not None:
            with interrupts.held():
                neuron_file.save(policy, path)
            facts = {"file": str(path), "neurons": len(policy.values), "bytes": path.stat().st_size}
            claim = "an optimal action in every solvable state"
            if scenario.is_noisy:
                claim = "at most 1% more rounds than the optimum under this noise, on average"
            line = (
                "{file}: {neurons:,} neurons in {bytes:,} bytes, compressed from the solver.\n"
                f"They take {claim}."
            )
            print(json.dumps(facts, indent=2) if arguments.json else line.format(**facts))

"""`shepherd examples`: a copy of the examples that the manual mentions."""

from __future__ import annotations

import argparse
import shutil

from shepherd_ros import outputs
from shepherd_ros.support.resources import resource


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", default="examples", metavar="DIR", help="a new folder (default: examples)"
    )


def run(arguments: argparse.Namespace) -> None:
    folder = outputs.new_path(arguments.out)
    for source in sorted(resource("examples").glob("[!.]*.*")):
        with outputs.atomic(folder / source.name) as scratch:
            folder.mkdir(exist_ok=True)
            shutil.copyfile(source, scratch)
        print(folder / source.name)

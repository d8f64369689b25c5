"""Run the docs' examples: each page's `sh` and `python` blocks, in order, in one folder.

A block that begins with `# file: NAME` is saved under that name. Blocks marked `bash` or `py`
are slow, endless or need hardware, so only their `shepherd` commands are checked, by parsing.
"""

import argparse
import csv
import os
import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from shepherd_ros.cli.main import find_command

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
EVERYTHING = ("rclpy", "numba", "rosbags", "gymnasium", "pettingzoo")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def check_research(folder):
    """What the research guide promises is there, and its words hold."""

    def rounds(study, key):
        rows = csv.DictReader((folder / study / "summary.csv").read_text().splitlines())
        leading = [row for row in rows if row["figure"] == "mean_rounds_all"]
        assert all(0 <= float(row["low"] or 0) <= float(row["mean"]) for row in leading)
        return {(row["method"], int(row[key])): float(row["mean"]) for row in leading}

    grid, pasture = rounds("grid", "sheep_range"), rounds("pasture", "dogs")
    assert len(grid) == 8 and all(mean >= grid["optimal", at] for (_, at), mean in grid.items())
    assert grid["mine shaped", 1] < min(grid["mine", 1], 1.5 * grid["optimal", 1])
    assert pasture["evolved", 4] < pasture["lama", 4] < pasture["lama", 1]
    pictures = re.findall(r"`(\S+\.pdf)`", (ROOT / "docs/guide-research.md").read_text("utf-8"))
    assert len(pictures) == 3
    for picture in pictures:
        assert b"/FontFile2" in (folder / picture).read_bytes()  # an embedded TrueType font
    assert "<!-- mine shaped -->" in (folder / pictures[0]).with_suffix(".svg").read_text("utf-8")


@each_page
@pytest.mark.skipif(not all(map(find_spec, EVERYTHING)), reason="needs every extra")
def test_the_examples_run(page, ros):
    shutil.copytree(ROOT / "examples", ros.folder / "examples")
    tools = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    session = ros.folder / "page.py"
    script = []
    for language, text in blocks(page):
        if named := re.match(r"# file: (.+)", text):
            script.append(f"pathlib.Path({named[1]!r}).write_text({text!r})")
        elif language == "sh":
            script.append(f"subprocess.run(['bash', '-ec', {text!r}], check=True)")
        elif language == "python":
            script.append(f"exec({text!r}, names)")
    session.write_text("import pathlib, subprocess; names = {}\n" + "\n".join(script))
    run = ros.start(session, command=[sys.executable], env={"PATH": tools})
    assert run.wait(400) == 0, run.output
    if page.name == "guide-research.md":
        check_research(ros.folder)


@each_page
def test_the_other_commands_parse(page):
    text = "".join(text for language, text in blocks(page) if language == "bash")
    for line in re.findall(r"^shepherd (.*)", text.replace("\\\n", ""), re.M):
        name, *words = shlex.split(re.split(r" [&|>]", line)[0], comments=True)
        parser = argparse.ArgumentParser()
        find_command(name).add_arguments(parser)
        for assignment in getattr(parser.parse_args(words), "assignments", []):
            assert f"\n  {assignment.partition(':=')[0]} " in parser.epilog, line


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"""(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)""", prose(page)):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target).lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], name


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []

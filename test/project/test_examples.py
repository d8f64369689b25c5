"""`shepherd examples` gives an install what the manual mentions."""

import re
from pathlib import Path

from shepherd_ros.cli.main import main

ROOT = Path(__file__).parents[2]


def test_the_manuals_examples_are_copied_and_never_over_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["examples"]) == 0
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    named = set(re.findall(r"examples/\w+\.\w+", manual))
    assert named
    for name in named:
        assert Path(name).read_bytes() == (ROOT / name).read_bytes()
    Path(name).write_text("edited")
    assert main(["examples"]) == 2
    assert Path(name).read_text() == "edited"

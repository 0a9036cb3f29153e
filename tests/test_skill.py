"""skills/strusky/SKILL.md, which teaches an agent to write programs."""

import json
import re
from pathlib import Path

import pytest
from skills_ref import validate
from support.fitting_model import reply
from support.model_server import ModelServer
from support.paths import ROOT

from ss.stdlib.catalog import BUILTINS

TEXT = (ROOT / "skills/strusky/SKILL.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"(?ms)^```ss\n(.*?)^```\n(?:\s*^```output\n(.*?)^```$)?", TEXT)


def test_it_is_a_valid_and_short_skill():
    assert validate(ROOT / "skills/strusky") == [] and TEXT.count("\n") < 300


def test_its_list_of_tools_is_current(strusky):
    assert strusky("help", "skill").out == TEXT, "Save `strusky help skill` to a new file, and move that over it."
    assert all(f"- `{tool}`: " in TEXT for tool in BUILTINS.values())


@pytest.mark.parametrize(("source", "output"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_each_example_goes_through_its_loop(strusky, source, output):
    Path("job.ss").write_text(source, encoding="utf-8")
    with ModelServer(reply) as server:
        Path("config.toml").write_text(server.config)
        steps = [strusky(*line.split()) for line in re.findall(r"(?m)^strusky (.*)", TEXT)]
    assert [each.status for each in steps] == [0] * 5, steps
    checked, previewed, ran, *_ = steps
    assert json.loads(checked.out) == [] and "ALERT" not in ran.err and (not output or ran.out == output)
    assert all(each.keys() >= {"line", "english", "count", "sample"} for each in json.loads(previewed.out))

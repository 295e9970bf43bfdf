"""What must hold of the project as a whole."""

import re
import tomllib
from collections import Counter

from spoons_verify.smt.obstacles import NEWEST_PYTHON
from tests.support.commands import ROOT


def test_a_class_name_means_one_thing():
    files = (*ROOT.glob("engine/**/*.py"), *ROOT.glob("proofs/**/*.py"))
    names = Counter(
        name
        for path in files
        for name in re.findall(r"^class _?(\w+)", path.read_text("utf-8"), re.M)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_the_prover_knows_the_newest_python_that_is_tested():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    versions = re.findall(r"Python :: (3)\.(\d+)", " ".join(project["classifiers"]))
    assert tuple(map(int, versions[-1])) == NEWEST_PYTHON
    assert project["requires-python"] == ">=" + ".".join(versions[0])

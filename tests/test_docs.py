"""The manual's examples run, and its links and figures lead somewhere."""

import re
import subprocess
import sys

import pytest

import spoons
from spoons_verify.cli import spoons as command_line
from spoons_verify.smt.prover import prove
from tests.support.commands import ROOT
from tests.support.faults import FAULTS, planted, port_on
from tests.support.kit import conform

PAGES = {
    str(path.relative_to(ROOT)): path.read_text("utf-8")
    for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("spec/*.md"))
}
EXAMPLES = {
    f"{name}-{number}": code
    for name, text in sorted(PAGES.items())
    for number, code in enumerate(re.findall(r"^```python\n(.*?)^```", text, re.M | re.S))
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_a_python_example_runs_and_prints_what_it_says(name, tmp_path):
    (tmp_path / "test_example.py").write_text(EXAMPLES[name], "utf-8")
    runner = ["-m", "pytest", "-q"] if "TestCase" in EXAMPLES[name] else []
    output = subprocess.check_output(
        [sys.executable, *runner, "test_example.py"], cwd=tmp_path, text=True
    )
    for promised in re.findall(r"print\(.*\)  # (.*)", EXAMPLES[name]):
        assert promised in output.splitlines()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "answers"),
    [
        (EXAMPLES["docs/properties.md-0"], ["proved", "refuted", "proved"]),
        (EXAMPLES["docs/properties.md-1"], ["proved", "proved"]),
        (EXAMPLES["docs/properties.md-1"].rpartition("@invariant")[0], ["not inductive"]),
    ],
    ids=["three answers", "with the helper", "without it"],
)
def test_the_example_properties_get_the_answers_that_the_manual_gives(code, answers, tmp_path):
    (tmp_path / "questions.py").write_text(code, "utf-8")
    own = prove(3, jobs=1, properties=str(tmp_path / "questions.py")).verdicts[-len(answers) :]
    assert [(each.reason or each.status).partition(":")[0] for each in own] == answers


@pytest.mark.slow
def test_the_failure_report_in_the_readme_is_a_real_one(tmp_path):
    result, _ = conform(port_on(planted(FAULTS["last_in_first_out"], tmp_path)))
    report = re.search(r"^FAIL queue.order\n.*?(?=  Rerun)", PAGES["README.md"], re.M | re.S)[0]
    assert report in result.stderr


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[name])
    assert [target for target in targets if not ((ROOT / name).parent / target).exists()] == []


def test_every_export_and_every_flag_is_documented():
    assert [
        name for name in spoons.__all__ if not re.search(rf"`{name}\b", PAGES["docs/api.md"])
    ] == []
    flags = {
        flag
        for each in command_line.commands.values()
        for option in each.params
        for flag in option.opts
    }
    assert [
        flag for flag in flags if flag[0] == "-" and f"`{flag}" not in PAGES["docs/cli.md"]
    ] == []

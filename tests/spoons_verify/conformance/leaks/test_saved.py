"""A leak in the report, and played again from its file."""

import json
import sys

import pytest

from spoons_verify.conformance.leaks import leak_trace, leaks_in_file
from spoons_verify.conformance.port.conversation import Launcher
from spoons_verify.files import CannotRun
from tests.support.commands import ROOT, in_process
from tests.support.styled_port import StyledPort
from tests.support.viewing_port import HARMLESS, LEAKS, StyledViewer, ViewingPort, leaks_of


def port(name):
    return lambda: ViewingPort(LEAKS[name][1] if name in LEAKS else HARMLESS[name]).handle


def saved_from(start, folder):
    (failure,) = leaks_of(start, steps=0).failures
    (folder / "leak.jsonl").write_bytes(leak_trace(failure))
    return failure, str(folder / "leak.jsonl")


def test_a_saved_leak_shows_again_until_it_is_mended(tmp_path):
    failure, file = saved_from(port("spoon_holders"), tmp_path)
    (again,) = leaks_in_file(Launcher(port("spoon_holders")), file).failures
    assert (again.message, again.twin.views) == (failure.message, failure.twin.views)
    mended = leaks_in_file(Launcher(port("clock")), file)
    assert (mended.failures, mended.tested) == ([], True)
    assert in_process("replay", "--strict", file).returncode == 0


def test_a_saved_leak_is_no_test_of_a_port_without_views(tmp_path):
    with pytest.raises(CannotRun, match="the port offers none"):
        leaks_in_file(Launcher(StyledPort), saved_from(port("stock"), tmp_path)[1])


def test_games_that_the_viewer_could_tell_apart_are_refused(tmp_path):
    _, file = saved_from(port("every_hand"), tmp_path)
    text = (tmp_path / "leak.jsonl").read_text()
    (tmp_path / "leak.jsonl").write_text(text.replace('_of":{"player":0', '_of":{"player":1'))
    with pytest.raises(CannotRun, match="not two games that look the same to player 1"):
        leaks_in_file(Launcher(port("nothing")), file)


def test_a_file_that_has_lost_a_twin_is_refused(tmp_path):
    failure, file = saved_from(port("every_hand"), tmp_path)
    lines = (tmp_path / "leak.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "leak.jsonl").write_text("".join(lines[: len(failure.game)]))
    with pytest.raises(CannotRun, match="its games are not whole"):
        leaks_in_file(Launcher(port("every_hand")), file)


def test_an_ordinary_trace_is_no_saved_leak():
    vector = next((ROOT / "spec/vectors").glob("*.jsonl"))
    assert leaks_in_file(Launcher(StyledPort), str(vector)) is None


def test_a_crash_in_a_view_is_saved_and_shows_again(tmp_path):
    def crashing():
        return StyledViewer(lambda state, player: state.seats[player + 1].player)

    failure, file = saved_from(crashing, tmp_path)
    assert failure.stderr[-1].startswith("IndexError")
    (again,) = leaks_in_file(Launcher(crashing), file).failures
    assert (again.rule, len(again.game)) == ("protocol.replies", len(failure.game))


def test_a_leak_of_a_port_that_shuffles_is_sought_again_at_its_table(tmp_path):
    def leaking():
        return StyledViewer(lambda state, player: state.stock, deals="asked")

    _, file = saved_from(leaking, tmp_path)
    assert leaks_in_file(Launcher(leaking), file).failures[0].rule == "view.secrets"


@pytest.mark.slow
def test_the_command_shows_both_games_and_both_values_and_its_rerun_fails_too(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(ROOT)
    command = ["--", sys.executable, "-m", "tests.support.viewing_port", "next_card"]
    options = ["--steps", 0, "--timeout", 20, "--json", tmp_path / "report"]
    result = in_process("conform", *options, "--save", tmp_path, *command)
    (failure,) = json.loads((tmp_path / "report").read_text())["failures"]
    assert (result.returncode, failure["rule"], failure["path"]) == (
        1,
        "view.secrets",
        "view.more[0]",
    )
    for words in "Game A", "Game B", f'A  "{failure["expected"]}"', f'B  "{failure["actual"]}"':
        assert words in result.stdout
    again = in_process("conform", "--replay", tmp_path / "view.secrets.jsonl", *command)
    assert again.returncode == 1
    assert failure["message"] in again.stdout

"""The parts of the Windows transport that run anywhere: its relays, and its command lines."""

import pytest

from spoons_verify.conformance.port import process, relay
from spoons_verify.conformance.port.batch import windows_command
from tests.support.kit import odd_port
from tests.support.talking import first_fault


@pytest.fixture
def node(tmp_path, monkeypatch):
    """A folder on the path, with what Node.js installs on Windows."""
    folder = tmp_path / "Program Files"
    folder.mkdir()
    for name in "npm", "npm.cmd", "node.exe":
        (folder / name).touch()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("COMSPEC", "cmd.exe")
    return folder


def test_a_program_is_found_without_its_ending(node):
    assert windows_command(["node", "a&b"]) == [str(node / "node.exe"), "a&b"]


def test_npm_is_the_batch_file_and_its_words_stay_words(node):
    assert windows_command(["npm", "run", "a&b", "", "c d\\"]) == (
        f'"cmd.exe" /d /q /v:off /s /c ""{node / "npm.cmd"}" run "a&b" "" "c d\\\\""'
    )


@pytest.mark.parametrize("word", ["%PATH%", 'a"&b', "a\nb"])
def test_a_word_that_a_batch_file_would_change_is_refused(word, node):
    with pytest.raises(OSError, match="a batch file cannot be given"):
        windows_command(["npm", word])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("habit", "cause"),
    [
        ("noisy", None),
        ("crashes", "exit status 3"),
        ("hangs", "timed out"),
        ("stops_flushing", "never flushes"),
        ("endless_nesting", "endless nesting"),
    ],
)
def test_relays_in_the_place_of_the_pipes_give_the_same_causes(habit, cause, monkeypatch):
    monkeypatch.setattr(process, "selectable", relay.selectable)
    monkeypatch.setattr(process, "has_unread", relay.has_unread)
    fault = first_fault(odd_port(habit), timeout=1 if cause else 20)
    assert cause in fault.message if cause else fault is None

"""The reading is shown, corrected by flags, saved and used again."""

import json

import pytest

from spoons import DECK
from spoons_verify.audit.columns import column_of, column_text
from tests.support.audits import audited, reported
from tests.support.commands import in_process
from tests.support.logs import saved
from tests.support.own_games import race, turns


def fault_lines(report):
    return [failure["line"] for failure in report["failures"]]


@pytest.fixture
def reading(tmp_path):
    """The file of a reading, for a game with spoons."""
    name = tmp_path / "reading.json"
    assert reported(tmp_path, game(), "--save-reading", name)[0] == 0
    return name


def game():
    return race(*[(3, 0)] * 8, (2, 1), (1, 2))


def edited(name, **fields):
    name.write_text(json.dumps(json.loads(name.read_text("utf-8")) | fields))
    return name


def test_the_report_has_the_reading_that_is_saved(reading, tmp_path):
    shown = reported(tmp_path, game())[1]["checked"][0]["reading"]
    assert shown == json.loads(reading.read_text("utf-8"))
    assert {key: shown[key] for key in ("version", "piles", "pack", "spoons")} == {
        "version": 1,
        "piles": ["hands[]", "deck", "passing", "trash"],
        "pack": 52,
        "spoons": "spoonsLeft",
    }


def test_a_saved_reading_judges_a_log_of_two_lines(reading, tmp_path):
    states = game()[:2]
    assert reported(tmp_path, states, "--reading", reading, "--strict")[0] == 0
    states[1]["trash"].append(states[1]["deck"][0])
    assert fault_lines(reported(tmp_path, states, "--reading", reading)[1]) == [2]


def test_a_reading_may_be_written_by_hand_in_any_encoding(tmp_path):
    fields = {"version": 1, "piles": ["hands[]", "deck", "passing", "trash"]}
    (name := tmp_path / "mine.json").write_bytes(json.dumps(fields).encode("utf-16"))
    states = turns()
    assert reported(tmp_path, states, "--reading", name, "--strict")[0] == 0
    states[3]["deck"].pop()
    states[7]["deck"].append(states[7]["hands"][0][0])
    assert fault_lines(reported(tmp_path, states, "--reading", name)[1]) == [4, 8]


DRIFTS = {
    "a pile is renamed": lambda s: s.update(stock=s.pop("deck")),
    "the hands are renamed": lambda s: s.update(seats=s.pop("hands")),
    "all is wrapped": lambda s: s.update(game={key: s.pop(key) for key in list(s)}),
    "a pile becomes a count": lambda s: s.update(trash=len(s["trash"])),
    "a new pile": lambda s: s.update(bin=s["deck"][:1]),
    "the spoons are renamed": lambda s: s.update(n=s.pop("spoonsLeft")),
    "the spoons become text": lambda s: s.update(spoonsLeft="three"),
    "the holders are gone": lambda s: s.pop("hasSpoon"),
    "cards become numbers": lambda s: s.update(hands=[[*map(DECK.index, h)] for h in s["hands"]]),
}


@pytest.mark.parametrize("drift", DRIFTS)
def test_a_state_that_no_longer_fits_is_no_clean_pass(drift, reading, tmp_path):
    states = game()
    for state in states[5:]:
        DRIFTS[drift](state)
    _, report = reported(tmp_path, states, "--reading", reading)
    assert 6 in fault_lines(report) or any("line 6" in each for each in report["warnings"])


@pytest.mark.parametrize("flag", ["--pile", "--spoons"])
@pytest.mark.parametrize("with_reading", [False, True])
def test_a_path_that_no_state_has_is_an_error(flag, with_reading, reading, tmp_path):
    more = ["--reading", reading] if with_reading else []
    status, report = reported(tmp_path, game(), flag, "stok", *more)
    assert status == 2
    assert "no state has `stok`; the paths are `hands`, `passing`, `deck`" in report["errors"][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "is no reading"),
        ('{"piles": ["deck"]}', '"version": 1'),
        ('{"version": 2, "piles": ["deck"]}', "version 2 is newer"),
        ('{"version": 1, "piles": ["deck"], "pak": 52}', "unknown field `pak`"),
        ('{"version": 1, "piles": ["deck"], "piles": []}', "given twice"),
        ('{"version": 1, "piles": ["deck["]}', "is no path"),
        ('{"version": 1, "piles": ["deck"], "hands": ["hand"]}', "`hand` must be among the piles"),
        ('{"version": 1, "piles": ["deck"], "pack": 3, "faces": ["a", "b"]}', "no pack of 3"),
    ],
)
def test_a_bad_reading_is_refused_with_its_cause(text, cause, tmp_path):
    status, report = reported(tmp_path, turns(), "--reading", saved(tmp_path, text, "bad.json"))
    assert (status, cause in report["errors"][0]) == (2, True)


def test_nothing_passes_if_there_is_no_reading_to_save(tmp_path):
    log = saved(tmp_path, [{"seats": [{"hand": DECK[:4]}, {"hand": DECK[4:8]}]}])
    result = in_process("audit", log, "--save-reading", tmp_path / "reading.json")
    assert (result.returncode, "PASSED" in result.stdout) == (2, False)
    assert "add --any-shape" in result.stderr


def test_a_reading_is_never_written_over_a_log(tmp_path):
    log = saved(tmp_path, turns())
    assert "also an input" in in_process("audit", log, "--save-reading", log).stderr


@pytest.mark.parametrize("with_reading", [False, True])
def test_flags_correct_the_guess_and_the_reading_alike(with_reading, reading, tmp_path):
    def lines(states, *flags):
        more = ["--reading", reading] if with_reading else []
        return fault_lines(reported(tmp_path, states, *flags, *more)[1])

    assert lines(game(), "--pack", 104) == [1]
    assert lines(game(), "--ignore", "trash")[0] == 5
    assert lines([s | {"seen": s["hands"][0]} for s in game()], "--pile", "seen")[0] == 1
    wrong = [state | {"spoonsLeft": 4, "n": state["spoonsLeft"]} for state in game()]
    assert lines(wrong)[0] == 1
    assert lines(wrong, "--spoons", "n") == lines(wrong, "--spoons", "none") == []


def test_the_fields_of_a_card_may_be_named(tmp_path):
    pack = [{"a": n % 13, "b": n // 13, "tag": 100 + n} for n in range(52)]
    states = turns(pack=pack)
    states[5]["deck"][0] |= {"tag": 7}
    assert reported(tmp_path, states, "--rank", "a", "--suit", "b")[0] == 0
    assert fault_lines(reported(tmp_path, states, "--rank", "tag", "--suit", "none")[1]) == [6]
    assert "`deck[].tag`" in reported(tmp_path, states, "--rank", "pip")[1]["errors"][0]


def test_an_edited_reading_may_hide_the_other_players(reading, tmp_path):
    states = [state | {"hands": state["hands"][:1]} for state in game()]
    name = edited(reading, hidden=True, spoons=None, holders=[])
    assert reported(tmp_path, states, "--reading", name, "--strict")[0] == 0
    states[4]["deck"].append(states[4]["hands"][0][0])
    assert fault_lines(reported(tmp_path, states, "--reading", name)[1]) == [5]


def test_a_refusal_shows_the_paths_and_the_flags_to_try(tmp_path):
    [error] = reported(tmp_path, [{"readings": [21, 22, 22, 23, 25, 24, 22, 21]}])[1]["errors"]
    assert "These may hold cards: `readings`; name each with --pile PATH" in error


def test_the_guilty_cards_and_the_given_rules_reach_the_verdict(tmp_path):
    states = turns()
    states[4]["deck"].append(card := states[4]["hands"][0][0])
    assert audited(tmp_path, states)[0][0].cards == [card]
    seats = {"seats": [{"hand": ["7H", "2C", "3C", "4C"]}, {"hand": ["7H", "5C", "6C", "8C"]}]}
    [fault], _ = audited(tmp_path, [seats])
    assert (fault.cards, fault.given_rules) == (["7H"], {})
    assert audited(tmp_path, [seats], word="PIG")[0][0].given_rules == {"word": "PIG"}


@pytest.mark.parametrize("column", [("a", "[]", "b"), ("[]",), ("a.b", 0), ("", "x\n"), ("p#",)])
def test_a_path_comes_back_from_its_text(column):
    assert column_of(column_text(column)) == column

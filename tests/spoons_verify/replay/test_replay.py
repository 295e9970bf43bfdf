import gzip
import json
from xml.etree import ElementTree

import pytest

from spoons_verify.replay import trace as replay
from tests.support.commands import in_process, spoons
from tests.support.logs import as_lines, replayed, sample, saved


def test_a_simulated_file_passes_and_one_changed_card_is_found_by_both_checks(tmp_path):
    log = tmp_path / "games.jsonl"
    assert (
        in_process("simulate", "--games", 2, "--word", "NO", "--seed", 3, "--out", log).returncode
        == 0
    )
    assert in_process("replay", log).stdout.count(" wins after ") == 2
    assert in_process("audit", log).returncode == 0
    records = [json.loads(line) for line in log.read_text().splitlines()]
    state = records[9]["state"]
    state["seats"][2]["hand"][0] = twice = state["stock"][0]
    spoilt = saved(tmp_path, records)
    replayed, audited = in_process("replay", spoilt), in_process("audit", spoilt)
    assert (replayed.returncode, audited.returncode) == (1, 1)
    assert "line 10: game 1 breaks" in replayed.stdout
    assert "game 2: player" in replayed.stdout
    assert (
        f"line 10: cards.conserved: {twice} is both in the stock and in player 2's hand"
        in audited.stdout
    )


def test_a_wrong_line_is_told_with_its_values_and_so_is_the_next(tmp_path):
    records = sample()
    del records[2]["error"]
    records[3]["events"] = []
    result = in_process("replay", saved(tmp_path, records))
    assert result.stdout.count("breaks") == 2
    assert "line 3: game 1 breaks draw.queue: it was accepted, but must be refused" in result.stdout
    assert '  expected  "nothing_waiting"\n  actual    null' in result.stdout


def test_actions_alone_are_enough_and_a_log_may_end_in_mid_game(tmp_path):
    kept = ("format", "rules", "action", "error", "legal", "moves")
    records = [{key: record[key] for key in kept if key in record} for record in sample()]
    assert (
        "game 1: player 1 wins after 2 rounds and 10 moves"
        in spoons("replay", "-", input=as_lines(records)).stdout
    )
    result = replayed(tmp_path, records[:4])
    assert result.returncode == 0
    assert "unfinished after 1 round and 3 moves" in result.stdout


def test_a_refused_header_leaves_the_game_running_and_an_unmarked_one_is_wrong(tmp_path):
    records = sample()
    records.insert(3, {"format": 1, "rules": {"players": 13}, "error": "bad_rules"})
    assert "game 1: player 1 wins" in in_process("replay", saved(tmp_path, records)).stdout
    del records[3]["error"]
    assert (
        "line 4: game 2 breaks table.players"
        in in_process("replay", saved(tmp_path, records)).stdout
    )


def test_an_unreadable_file_spares_the_others_but_nothing_is_exported(tmp_path):
    export = tmp_path / "games.itf"
    export.write_text("old")
    result = in_process("replay", tmp_path / "missing", saved(tmp_path, sample()), "--itf", export)
    assert result.returncode == 2
    assert "missing: cannot be read" in result.stderr
    assert "wins" in result.stdout
    assert export.read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["games.itf", "log.jsonl"]


def test_an_output_never_replaces_an_input(tmp_path):
    log = saved(tmp_path, sample())
    (tmp_path / "link").symlink_to(log)
    with (tmp_path / "log.jsonl").open() as stream:
        for result in (
            in_process("replay", log, "--itf", tmp_path / "link"),
            spoons("replay", "-", "--html", log, stdin=stream),
        ):
            assert result.returncode == 2
            assert "it is also an input" in result.stderr
    other = saved(tmp_path, sample(), "other.jsonl")
    assert "looks like a trace" in in_process("replay", "--html", log, other).stderr
    assert (tmp_path / "log.jsonl").read_text("utf-8") == as_lines(sample())


def test_a_pass_says_what_was_compared_and_what_was_not(tmp_path):
    records = [record | {"at": "12:00"} for record in sample()]
    del records[3]["state"]
    result = replayed(tmp_path, records, "--strict")
    assert result.returncode == 0
    assert (
        "Compared 10 actions, 10 states, 9 event lists and 1 move list; "
        "saw 0 reshuffles and 1 elimination." in result.stdout
    )
    limits = "\n".join(result.report["limits"])
    for words in ('"at" on 12 lines', "1 action with no state", "secrecy", "shuffling", "concurr"):
        assert words in limits


NOTHING = {
    "a bare header": [{"format": 1, "rules": {"players": 4}}],
    "a header with its state": sample()[:1],
    "headers": sample()[:1] * 3,
    "bare states": [record["state"] for record in sample() if "state" in record],
    "actions under another key": [sample()[0], {"move": sample()[1]["action"]}],
    "messages between rounds": [{"format": 2, "rules": {"players": 4}}, {"to": 0, "sent": "7H"}],
}


@pytest.mark.parametrize("case", NOTHING)
def test_nothing_checked_is_no_pass(case, tmp_path):
    result = replayed(tmp_path, NOTHING[case])
    assert (result.returncode, "PASSED" in result.stdout) == (2, False)
    assert "nothing was checked" in result.stderr
    assert ("spoons audit" in result.stderr) == (case == "bare states")


MISPLACED = {
    "snapshot": lambda line: {"snapshot": line.pop("state")},
    "stat": lambda line: {"stat": line.pop("state")},
    "after": lambda line: {"after": {"game": line.pop("state")}},
    "dump": lambda line: {"dump": json.dumps(line.pop("state"))},
    "mine": lambda line: {"mine": {"pack": line.pop("state")["stock"]}},
    "happened": lambda line: {"happened": line.pop("events", [])},
    "action.state": lambda line: {"action": line["action"] | {"state": line.pop("state")}},
}


@pytest.mark.parametrize("key", MISPLACED)
def test_an_unread_key_that_seems_to_hold_a_state_or_events_is_a_warning(key, tmp_path):
    records = sample()
    for record in records:
        record |= MISPLACED[key](record) if "action" in record else {}
    (warning,) = replayed(tmp_path, records).report["warnings"]
    assert f'the key "{key}" seems to hold' in warning
    assert "first on line 2" in warning
    assert replayed(tmp_path, records, "--strict").returncode == 1


def test_notes_on_a_line_are_no_warning(tmp_path):
    notes = {"status": {"ok": True}, "stats": {"ms": 3}, "tags": ["a"], "who": {"name": "JD"}}
    assert replayed(tmp_path, [line | notes for line in sample()], "--strict").returncode == 0


def test_a_fault_is_kept_when_the_file_is_cut_off_further_down(tmp_path):
    records = sample()
    del records[2]["error"]
    result = replayed(tmp_path, as_lines(records)[:-40], "--junit", tmp_path / "junit.xml")
    assert (result.returncode, result.failures) == (2, [(3, "draw.queue")])
    assert "line 3: game 1 breaks draw.queue" in result.stdout
    assert "line 12: the record is cut off" in result.stderr
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//failure") is not None


OTHER_THINGS = [
    "Listening on port 8080",
    '{"level":"info","action":"login","user":"ann"}',
    '{"action":{"type":"connect"}}',
    '{"format":"png","legal":true}',
    '{"rules":"see the help page"}',
    '{"to":"ann@example.org","sent":true}',
]


@pytest.mark.parametrize("spell", [json.dumps, repr])
def test_a_real_log_is_read_and_what_is_skipped_is_a_warning(spell, tmp_path):
    lines = [f"12:00:{at:02} INFO {spell(record)}" for at, record in enumerate(sample())]
    log = gzip.compress("\n".join(OTHER_THINGS + lines[:4] + OTHER_THINGS + lines[4:]).encode())
    result = replayed(tmp_path, log)
    assert (result.returncode, result.counts["actions"]) == (0, 10)
    (warning,) = result.report["warnings"]
    assert 'skipped 12 lines with nothing to check; the first is line 1: "Listening' in warning
    assert replayed(tmp_path, log, "--strict").returncode == 1
    assert replayed(tmp_path, "\n".join(lines), "--strict").returncode == 0


@pytest.mark.parametrize(
    "broken",
    [
        {"action": "draw", "player": 0},
        {"action": {"type": "swap", "player": 0}},
        {"action": {"type": "Draw"}},
        {"action": None, "state": {}},
        {"rules": {"players": 2}},
        {"format": "1", "rules": {"players": 2}},
        {"legal": 0},
    ],
)
def test_a_broken_line_of_a_trace_is_never_skipped(broken, tmp_path):
    result = replayed(tmp_path, [*sample(), broken])
    assert (result.returncode, result.report["warnings"]) == (2, [])
    assert "line 13: " in result.stderr


def two_tables(label):
    """Table b starts while table a is in its first round, and they take turns from there."""
    one, other = ([line | label(name) for line in sample()] for name in "ab")
    turns = [line for pair in zip(other, one[4:], strict=False) for line in pair]
    return one[:4] + turns + other[len(one) - 4 :]


@pytest.mark.parametrize(
    ("key", "label"),
    [
        ("table", lambda name: {"table": name}),
        ("meta.id", lambda name: {"meta": {"id": ord(name)}}),
    ],
)
def test_a_mixed_log_gets_a_hint_that_then_separates_its_tables(key, label, tmp_path):
    records = two_tables(label)
    mixed = replayed(tmp_path, records)
    assert mixed.returncode == 1
    assert f"try --game-key {key}" in mixed.report["failures"][0]["hints"][-1]
    apart = replayed(tmp_path, records, "--game-key", key, "--require-finished")
    assert ["deals repeat" in warning for warning in apart.report["warnings"]] == [True]
    assert (apart.returncode, apart.stdout.count("player 1 wins")) == (0, 2)
    records[-1]["state"]["spoons"] = 1
    wrong = replayed(tmp_path, records, "--game-key", key)
    assert [(f["game"], f["line"]) for f in wrong.report["failures"]] == [(2, 24)]


def test_a_mixed_log_with_no_key_for_its_tables_is_told_to_add_one(tmp_path):
    assert "give each a key" in replayed(tmp_path, two_tables(lambda name: {})).stdout


def test_games_that_follow_each_other_do_not_look_mixed(tmp_path):
    games = [sample()[:5], sample(), sample()]
    records = [line | {"game": n, "at": 100 + n} for n, game in enumerate(games) for line in game]
    records[-1]["state"]["spoons"] = 1
    assert "--game-key" not in replayed(tmp_path, records).stdout


def test_a_game_key_that_is_missing_is_named(tmp_path):
    assert (
        'no header has the key "room"' in replayed(tmp_path, sample(), "--game-key", "room").stderr
    )
    records = two_tables(lambda name: {"room": name})
    del records[4]
    stderr = replayed(tmp_path, records, "--game-key", "room").stderr
    assert 'line 6: no header with "room" "b" has come before' in stderr


@pytest.mark.rule("game.finished")
def test_a_game_without_a_winner_fails_only_if_that_is_asked_for(tmp_path):
    records = sample()[:-1] + sample() + sample()[:3]
    assert replayed(tmp_path, records).returncode == 0
    result = replayed(tmp_path, records, "--require-finished")
    assert (result.returncode, result.failures) == (
        1,
        [(11, "game.finished"), (26, "game.finished")],
    )


@pytest.mark.parametrize("key", [None, "table"])
def test_only_so_many_games_are_held_however_many_there_are(key, tmp_path, monkeypatch):
    monkeypatch.setattr(replay, "WON_GAMES_KEPT", 5)
    game = sample()
    records = [line | {"table": number} for number in range(40) for line in game]
    held, start = [], replay.Replay._start

    def counting(reading, *more):
        held.append(len(reading.open_games))
        return start(reading, *more)

    monkeypatch.setattr(replay.Replay, "_start", counting)
    replayed(tmp_path, records, *(["--game-key", key] if key else []))
    assert (len(held), max(held) <= 6) == (40, True)
    late = {"action": {"type": "grab", "player": 0}, "error": "game_over"}
    assert (
        replayed(tmp_path, [*records, late | {"table": 36}], "--game-key", "table").returncode == 0
    )
    result = replayed(tmp_path, [*records, late | {"table": 0}], "--game-key", "table")
    assert "or 5 other games have been won since its own" in result.stderr

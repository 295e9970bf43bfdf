import json

from tests.support.commands import spoons
from tests.support.logs import as_lines, sample, saved


def test_a_simulated_file_passes_and_one_changed_card_is_found_by_both_checks(tmp_path):
    log = tmp_path / "games.jsonl"
    assert (
        spoons("simulate", "--games", 2, "--word", "NO", "--seed", 3, "--out", log).returncode == 0
    )
    assert spoons("replay", log).stdout.count(" wins after ") == 2
    assert spoons("audit", log).returncode == 0
    records = [json.loads(line) for line in log.read_text().splitlines()]
    state = records[9]["state"]
    state["seats"][2]["hand"][0] = twice = state["stock"][0]
    spoilt = saved(tmp_path, records)
    replayed, audited = spoons("replay", spoilt), spoons("audit", spoilt)
    assert (replayed.returncode, audited.returncode) == (1, 1)
    assert "line 10: game 1 breaks" in replayed.stdout
    assert "game 2: player" in replayed.stdout
    assert (
        f"line 10: cards.conserved: {twice} is both in the stock and in player 2's hand"
        in audited.stdout
    )


def test_a_game_stops_at_its_first_wrong_line(tmp_path):
    records = sample()
    del records[2]["error"]
    records[3]["events"] = []
    result = spoons("replay", saved(tmp_path, records))
    assert result.stdout.count("breaks") == 1
    assert "line 3: game 1 breaks draw.queue: it was accepted, but must be refused" in result.stdout
    assert '  expected  "nothing_waiting"\n  actual    null' in result.stdout


def test_actions_alone_are_enough_and_a_log_may_end_in_mid_game():
    kept = ("format", "rules", "action", "error", "legal", "moves")
    records = [{key: record[key] for key in kept if key in record} for record in sample()]
    assert (
        "game 1: player 1 wins after 2 rounds and 10 moves"
        in spoons("replay", "-", input=as_lines(records)).stdout
    )
    result = spoons("replay", "-", input=as_lines(records[:4]))
    assert result.returncode == 0
    assert "unfinished after 1 round and 3 moves" in result.stdout


def test_a_refused_header_leaves_the_game_running_and_an_unmarked_one_is_wrong(tmp_path):
    records = sample()
    records.insert(3, {"format": 1, "rules": {"players": 13}, "error": "bad_rules"})
    assert "game 1: player 1 wins" in spoons("replay", saved(tmp_path, records)).stdout
    del records[3]["error"]
    assert (
        "line 4: game 2 breaks table.players" in spoons("replay", saved(tmp_path, records)).stdout
    )


def test_an_unreadable_file_spares_the_others_but_no_output_is_written(tmp_path):
    page = tmp_path / "page.html"
    page.write_text("old")
    result = spoons("replay", tmp_path / "missing", saved(tmp_path, sample()), "--html", page)
    assert result.returncode == 2
    assert "missing: cannot be read" in result.stderr
    assert "wins" in result.stdout
    assert page.read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.jsonl", "page.html"]


def test_an_output_never_replaces_an_input(tmp_path):
    log = saved(tmp_path, sample())
    (tmp_path / "link").symlink_to(log)
    with (tmp_path / "log.jsonl").open() as stream:
        for result in (
            spoons("replay", log, "--itf", tmp_path / "link"),
            spoons("replay", "-", "--html", log, stdin=stream),
        ):
            assert result.returncode == 2
            assert "it is also an input" in result.stderr
    other = saved(tmp_path, sample(), "other.jsonl")
    assert "looks like a trace" in spoons("replay", "--html", log, other).stderr
    assert (tmp_path / "log.jsonl").read_text("utf-8") == as_lines(sample())

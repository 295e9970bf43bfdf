"""What comes after a wrong line, and which failures are expected."""

import json
from random import Random

import pytest
from msgspec.structs import replace

from spoons import DECK, Deal, Draw, Grab, Leave, Pass, Rules
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import answer
from tests.support.commands import ROOT, in_process
from tests.support.logs import records_of, replayed, saved


def deal(seed):
    return Deal(Random(seed).sample(DECK, len(DECK)))


class Program:
    """Plays by the rules from its own state, which any line may spoil."""

    def __init__(self, word="NO", **labels):
        self.records, self.state, self._labels = [], None, labels
        self.play(Rules(3, word)).records[0]["format"] = 2

    def play(self, *requests, spoil=lambda state: state, **more):
        for request in requests:
            exchange = answer(self.state, request)
            self.state = spoil(exchange.after)
            (line,) = records_of([replace(exchange, after=self.state)])
            self.records.append(line | self._labels | more)
        return self

    def pass_on(self):
        dealer = self.state.seats[0]
        return self.play(Draw(dealer.player), Pass(dealer.player, dealer.hand[0]))

    def resume(self, state=None, **more):
        self.state = state or self.state
        header = {key: self.records[0][key] for key in ("format", "rules")}
        self.records.append(header | {"resume": codec.as_json(wire.table_of(self.state))} | more)
        return self

    def finish(self):
        return self.play(*(Leave(seat.player) for seat in self.state.seats[1:]))


def hands_swapped(state):
    dealer, left, right = state.seats
    return replace(
        state, seats=(dealer, replace(left, hand=right.hand), replace(right, hand=left.hand))
    )


def dealer_skipped(state):
    return replace(state, seats=state.seats[1:] + state.seats[:1])


def card_lost(state):
    return replace(state, stock=state.stock[:-1])


def with_two_faults():
    program = Program("SPOONS").play(deal(1), spoil=hands_swapped).pass_on().play(Grab(1), deal(2))
    return program.pass_on().play(Grab(2), spoil=dealer_skipped).play(deal(3)).pass_on()


def known(folder, *rules):
    return "--known-failures", saved(folder, "\n".join(rules), "known.txt")


def test_a_wrong_deal_and_a_later_wrong_dealer_are_both_named(tmp_path):
    result = replayed(tmp_path, with_two_faults().records)
    assert result.failures == [(2, "deal.order"), (9, "dealer.left")]
    assert (result.counts["actions"], result.counts["lines_after_a_fault"]) == (11, 0)


def test_a_fault_that_recurs_is_told_once_and_counted(tmp_path):
    program = Program("SPOONS")
    for seed in range(4):
        program.play(deal(seed), spoil=hands_swapped).play(Grab(1))
    (failure,) = replayed(tmp_path, program.records).report["failures"]
    assert (failure["line"], failure["rule"], failure["count"]) == (2, "deal.order", 4)


@pytest.mark.parametrize("spoil", [hands_swapped, card_lost])
def test_a_state_that_is_only_printed_wrongly_costs_one_line(spoil, tmp_path):
    program = Program().play(deal(1))
    program.records[1]["state"] = codec.as_json(wire.table_of(spoil(program.state)))
    result = replayed(tmp_path, program.pass_on().records)
    assert (len(result.failures), result.counts["lines_after_a_fault"]) == (1, 0)


def losing_a_card():
    program = Program("SPOONS").play(deal(1), spoil=card_lost).pass_on().play(Grab(1), round=1)
    return program.play(deal(2)).play(Draw(1), round=2)


def test_after_a_broken_invariant_lines_are_counted_until_a_state_keeps_them(tmp_path):
    program = losing_a_card().play(Grab(2), spoil=dealer_skipped)
    result = replayed(tmp_path, program.records)
    assert [line for line, _ in result.failures] == [2, 8]
    assert result.counts["lines_after_a_fault"] == 3
    assert "3 lines after a fault could not be judged" in result.stdout


def test_without_states_a_wrong_step_is_followed_by_no_false_alarms(tmp_path):
    records = Program().play(deal(1), Draw(0)).records
    other = records[2]["events"][0]["card"] = deal(1).deck[-1]
    records.append({"action": {"type": "pass", "player": 0, "card": other}})
    result = replayed(tmp_path, [line | {"state": None} for line in records])
    assert (result.failures, result.counts["lines_after_a_fault"]) == ([(3, "draw.stock")], 1)


def test_a_known_failure_excuses_its_own_rule_and_hides_no_other(tmp_path):
    records = with_two_faults().records
    one = replayed(tmp_path, records, *known(tmp_path, "deal.order"))
    assert (one.returncode, one.failures) == (1, [(9, "dealer.left")])
    both = replayed(tmp_path, records, "--strict", *known(tmp_path, "deal.order", "dealer.left"))
    assert both.returncode == 0
    assert [each["line"] for each in both.report["known_failures"]] == [2, 9]


def test_lines_that_a_known_failure_leaves_unjudged_are_a_warning(tmp_path):
    records = losing_a_card().records
    ((_, rule),) = replayed(tmp_path, records).failures
    result = replayed(tmp_path, records, *known(tmp_path, rule))
    assert result.returncode == 0
    assert "known failures left 3 lines unjudged" in result.report["warnings"][0]


def test_an_entry_is_stale_only_if_it_was_tested_and_no_file_needs_it(tmp_path):
    right, flags = Program().play(deal(1)).records, known(tmp_path, "deal.order", "game.win")
    result = replayed(tmp_path, right, *flags)
    assert (result.returncode, result.report["stale"]) == (1, ["deal.order"])
    assert replayed(tmp_path, [line | {"state": None} for line in right], *flags).returncode == 0
    wrong = saved(tmp_path, Program().play(deal(1), spoil=hands_swapped).records, "wrong")
    assert replayed(tmp_path, right, wrong, *flags).returncode == 0


def test_a_known_failure_does_not_hide_that_a_table_hangs(tmp_path):
    records = losing_a_card().records[:4]
    ((_, rule),) = replayed(tmp_path, records).failures
    result = replayed(tmp_path, records, "--require-finished", *known(tmp_path, rule))
    assert result.failures == [(4, "game.finished")]
    flags = known(tmp_path, rule, "game.finished")
    assert replayed(tmp_path, records, "--require-finished", *flags).returncode == 0


def test_a_game_whose_end_is_unknown_has_no_winner(tmp_path):
    records = [*Program().play(deal(1)).records, {"action": {"type": "draw", "player": 1}}]
    assert replayed(tmp_path, records, "--require-finished").failures == [(3, "draw.queue")]
    result = replayed(tmp_path, records, "--require-finished", *known(tmp_path, "draw.queue"))
    assert result.failures == [(3, "game.finished")]


def test_a_late_move_is_not_blamed_for_the_misprint_before_it(tmp_path):
    program = Program().play(deal(1), Grab(1), deal(2))
    late = {"action": {"type": "grab", "player": 2}, "round": 1, "error": "late"}
    late["state"] = program.records[3]["state"]
    program.records[3]["state"] = codec.as_json(wire.table_of(hands_swapped(program.state)))
    assert replayed(tmp_path, [*program.records, late]).failures == [(4, "deal.order")]


def test_a_list_with_no_such_rule_is_an_error(tmp_path):
    result = in_process("replay", saved(tmp_path, Program().records), *known(tmp_path, "deal"))
    assert (result.returncode, "is not the ID of a rule" in result.stderr) == (2, True)


@pytest.mark.parametrize("table", ["t7", 7])
def test_a_failure_names_its_table(table, tmp_path):
    records = Program(room=table).play(deal(1), spoil=hands_swapped).records
    result = replayed(tmp_path, records, "--game-key", "room")
    assert result.report["failures"][0]["table"] == table
    assert f"line 2, table {json.dumps(table)}: " in result.stdout
    assert replayed(tmp_path, records).report["failures"][0]["table"] is None


def test_a_game_key_that_is_given_twice_is_an_error(tmp_path):
    text = '{"room":1,"room":2,"format":1,"rules":{"players":2}}'
    assert '"room" is given twice' in replayed(tmp_path, text, "--game-key", "room").stderr


def test_deals_that_repeat_are_a_warning_but_not_in_a_vector(tmp_path):
    tables = [Program(room=n).play(deal(seed)).records for n, seed in enumerate((1, 2, 1))]
    (warning,) = replayed(tmp_path, [line for each in tables for line in each]).report["warnings"]
    assert "1 of the log's 3 deals repeat an earlier one" in warning
    result = in_process(
        "replay", "--strict", ROOT / "spec/vectors/another_players_four-any_hand.jsonl"
    )
    assert (result.returncode, "not read" in result.stdout) == (0, False)


def in_round_1():
    return Program("SPOONS").play(deal(1)).pass_on()


def elsewhere(*requests):
    return Program("SPOONS").play(*requests).state


RESUMED = {
    "the same state": (in_round_1().state, {"round": 1}, True),
    "a state from two moves earlier": (elsewhere(deal(1)), {}, True),
    "a round that was given up": (elsewhere(), {"round": 1}, True),
    "a round that was dealt again": (elsewhere(deal(2)), {"round": 2}, True),
    "a forfeit of a letter": (elsewhere(deal(1), Grab(2)), {"round": 1}, True),
    "a forfeit of a seat": (elsewhere(Leave(2), deal(2)), {}, True),
    "another deal": (elsewhere(deal(2)), {}, False),
    "another deal in the same round": (elsewhere(deal(2)), {"round": 1}, False),
    "two more letters": (elsewhere(deal(2), Grab(2), deal(3), Grab(2)), {}, False),
    "two losers": (elsewhere(deal(2), Grab(2), Leave(1)), {}, False),
    "a round far on": (elsewhere(deal(2), Grab(2)), {"round": 5}, False),
    "a game that has not begun": (elsewhere(), {"round": 0}, False),
}


@pytest.mark.rule("game.finished")
@pytest.mark.parametrize("case", RESUMED)
def test_a_resume_finishes_a_game_only_if_it_goes_on_with_it(case, tmp_path):
    state, more, goes_on = RESUMED[case]
    records = in_round_1().resume(state, **more).finish().records
    result = replayed(tmp_path, records, "--require-finished")
    assert result.failures == ([] if goes_on else [(4, "game.finished")])
    assert result.counts["games"] == (1 if goes_on else 2)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ('"spoons": 2', '"spoons": 1, "spoons": 2', 2),
        ('"player": 0}', '"player": 1, "player": 0}', 2),
        ('"events"', '"error": "no", "events"', 1),
        ('"round": 1', '"round": 0', 1),
        ('"round": 1', '"round": true', 2),
        ('"round": 1', '"round": 0, "round": 1', 2),
        ('"room": "a:1"', '"room": "b"', 2),
        ('"spoon": false', '"spoon": 0', 2),
        ('"spoons": 2', '"spoons": 2, "note": "a:b"', 0),
    ],
)
def test_the_quick_way_passes_only_what_the_careful_one_would(old, new, status, tmp_path):
    program = Program(room="a:1").play(deal(1))
    program.play(Draw(0), Pass(0, program.state.stock[0]), Draw(0), round=1)
    *lines, draw = map(json.dumps, program.records)
    text = "\n".join([*lines, draw.replace(old, new, 1), ""])
    assert replayed(tmp_path, text, "--game-key", "room").returncode == status

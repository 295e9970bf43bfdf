"""States in the wire's shape, which are held to every invariant."""

import json

import pytest

from spoons_verify.protocol import codec, wire
from tests.support.audits import audited, faults, reported
from tests.support.commands import in_process
from tests.support.logs import as_lines, sample, saved
from tests.support.tables import seat, table


def good():
    state = table(
        seat(0), seat(1, drawn="AS", waiting="AH"), seat(2), top="7H", discard="AD", out=(3,)
    )
    return codec.as_json(wire.table_of(state))


def without(state, *fields):
    for part in (state, *state["seats"]):
        for field in fields:
            part.pop(field, None)
    return state


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda s: s.update(spoons=3), "spoons.count: 3 spoons for 3 players still in"),
        (lambda s: s["stock"].pop(0), "cards.conserved: 7H is nowhere"),
        (lambda s: s["stock"].append("7H"), "cards.conserved: 7H is in the stock 2 times"),
        (lambda s: s.update(phase="deal"), "AC is in the stock, though the phase is deal"),
        (lambda s: s["seats"][2]["hand"].append(s["stock"].pop()), "player 2 has 5 cards in hand"),
        (lambda s: s["seats"][0].update(drawn=["7H", "AC"]), "player 0 is looking at 2 cards"),
        (
            lambda s: s["seats"][0]["waiting"].append(s["stock"].pop(0)),
            "7H waits before the dealer",
        ),
        (lambda s: [x.update(spoon=True) for x in s["seats"][:2]], "no spoon on the table"),
        (lambda s: s.update(out=[1]), "player 1 is both seated and out; player 3 is neither"),
        (lambda s: s.update(out=[3, 9]), "there is no player 9"),
        (lambda s: s["seats"][1].update(letters=2), "player 1 is seated with 2 letters"),
        (lambda s: s.update(phase="over"), "game.win: the phase is over with 3 players"),
        (lambda s: s.update(seats=[]), "game.win: the phase is play with 0 players"),
        (lambda s: s["seats"].reverse(), "the players sit out of order: 2, 1, 0"),
    ],
)
def test_each_invariant_has_its_cause_in_words(spoil, said, tmp_path):
    state = good()
    found, account = audited(tmp_path, [state], players=4, word="NO")
    assert (found, account.caveats) == ([], [])
    spoil(state)
    assert said in "\n".join(faults(tmp_path, [good(), state], players=4, word="NO"))


FIELDS = [
    "phase",
    "spoons",
    "out",
    "stock",
    "discard",
    "player",
    "letters",
    "hand",
    "drawn",
    "waiting",
    "spoon",
]


@pytest.mark.parametrize("field", FIELDS)
def test_a_field_left_out_never_makes_a_good_state_bad(field, tmp_path):
    states = [good(), *(record["state"] for record in sample() if "state" in record)]
    assert faults(tmp_path, [without(state, field) for state in states]) == []


def test_what_could_not_be_checked_is_said(tmp_path):
    result = in_process("audit", saved(tmp_path, [without(good(), "spoons", "stock")]))
    assert result.returncode == 0
    for rule, field in (
        ("spoons.count", "spoons"),
        ("cards.conserved", "stock"),
        ("player.out", "word"),
    ):
        assert any(
            rule in line and f"{field} not given" in line for line in result.stdout.splitlines()
        )
    assert "5 invariants not fully checked" in result.stdout


def test_a_pile_under_another_name_is_read(tmp_path):
    state = good()
    state["deck"] = [*state.pop("stock"), "AS"]
    state["seats"][1]["waiting"].append("7H")
    assert "7H is both in `seats[1].waiting` and in `deck`" in faults(tmp_path, [state])[0]


def test_cards_that_turn_up_later_under_another_name_are_a_warning(tmp_path):
    first = without(good(), "discard")
    _, account = audited(tmp_path, [first, first | {"trash": ["AD"]}])
    assert account.warnings == ["the cards under `trash` were not read; --any-shape reads them"]


def test_hands_alone_show_a_card_twice(tmp_path):
    state = {"seats": [{"hand": ["7h", "2c", "3c", "4c"]}, {"hand": ["7♥", "5c", "6c", "8c"]}]}
    assert faults(tmp_path, [state]) == [
        "1 cards.conserved: 7H is both in player 0's hand and in player 1's hand"
    ]


def test_a_program_without_queues_can_say_so_and_is_then_held_to_52_cards(tmp_path):
    state = without(good(), "waiting", "drawn")
    assert "add --all-piles" in in_process("audit", saved(tmp_path, [state])).stdout
    assert faults(tmp_path, [state], all_piles=True) == ["1 cards.conserved: AH, AS are nowhere"]
    state["stock"] += ["AH", "AS"]
    found, account = audited(tmp_path, [state], players=4, word="NO")
    assert (found, account.caveats) == ([], [])


def test_a_card_that_never_comes_back_from_a_pile_left_out_is_a_warning(tmp_path):
    whole = without(codec.as_json(wire.table_of(table())), "drawn")
    short = whole | {"stock": whole["stock"][1:]}
    assert "until line 2" in audited(tmp_path, [whole, short, short])[1].warnings[0]
    assert audited(tmp_path, [whole, short, whole, short])[1].warnings == []


def doubled(card="7H"):
    state = good()
    state["discard"].append(card)
    return state


def test_a_fault_is_reported_once_with_how_long_it_lasts_and_what_changed(tmp_path):
    moved = doubled()
    moved["seats"][2]["waiting"].append(moved["stock"].pop(0))
    [fault], _ = audited(tmp_path, [good(), doubled(), moved, moved, good()])
    assert fault.line == 2
    assert fault.hints == [
        "It lasts for 3 states, to line 4.",
        "Since line 1: `discard` gained 7H.",
    ]


def test_a_second_fault_is_reported_while_the_first_lasts(tmp_path):
    worse = doubled()
    worse["stock"].remove("KC")
    assert faults(tmp_path, [good(), doubled(), worse, worse]) == [
        "2 cards.conserved: 7H is both in the stock and in the discard pile",
        "3 cards.conserved: KC is nowhere",
    ]


def test_a_convention_points_to_any_shape_and_a_doubled_card_does_not(tmp_path):
    five = good()
    five["seats"][2]["hand"].append(five["stock"].pop())
    assert "--any-shape" in in_process("audit", name := saved(tmp_path, [five])).stdout
    assert in_process("audit", "--any-shape", name).returncode == 0
    assert "--any-shape" not in in_process("audit", saved(tmp_path, [doubled()])).stdout


def test_a_trace_is_strict_although_its_first_state_has_no_cards(tmp_path):
    records = sample()
    records[1]["state"]["seats"][0]["letters"] = 9
    assert faults(tmp_path, records)[0].startswith("2 player.out")


def test_a_fault_in_the_cards_or_the_seats_is_found_among_states_that_are_otherwise_alike(tmp_path):
    spelt = good()
    spelt["seats"][1]["letters"] = 2
    records = [header(), good(), doubled(), good(), spelt, good(), spelt, header(word="YES"), spelt]
    assert [each.partition(":")[0] for each in faults(tmp_path, records)] == [
        *("3 cards.conserved", "5 player.out", "7 player.out")
    ]


def test_a_fault_is_found_on_the_line_of_a_pass_and_lasts_through_right_moves(tmp_path):
    records = sample()
    at = next(n for n, each in enumerate(records) if each.get("action", {}).get("type") == "pass")
    for record in records[at : at + 2]:
        record["state"]["spoons"] += 1
    [fault], _ = audited(tmp_path, records[: at + 2])
    assert (fault.line, fault.rule, fault.fields["states"]) == (at + 1, "spoons.count", 2)


def header(**rules):
    return {"format": 2, "rules": {"players": 4, "word": "NO", **rules}}


def test_a_resumed_state_is_checked_and_a_message_is_no_state(tmp_path):
    records = [header() | {"resume": doubled()}, {"to": 1, "sent": {"seats": []}}]
    [fault], account = audited(tmp_path, records)
    assert (fault.line, account.states, account.warnings) == (1, 1, [])


def test_discards_that_go_under_the_stock_are_not_supposed_in_a_pile_left_out(tmp_path):
    assert faults(tmp_path, [header(discards="stock"), good()])[0].startswith("2 pass.under_stock")
    records = [header(discards="stock"), without(good(), "discard")]
    assert faults(tmp_path, records) == ["2 cards.conserved: AD is nowhere"]


def test_each_table_keeps_its_own_rules_and_faults(tmp_path):
    three = good() | {"out": []}
    records = [header() | {"room": 1}, header(players=3) | {"room": 2}]
    records += [doubled() | {"room": 1}, three | {"room": 2}] * 3
    assert [each[:1] for each in faults(tmp_path, records, game_key="room")] == ["3"]
    assert "--game-key room" in audited(tmp_path, records)[1].warnings[0]


def test_a_fault_is_kept_when_the_file_is_cut_off_further_down(tmp_path):
    status, report = reported(tmp_path, as_lines([good(), doubled()]) + json.dumps(good())[:50])
    assert (status, report["passed"], report["failures"][0]["line"]) == (2, False, 2)
    assert "line 3: the record is cut off" in report["errors"][0]


def test_skipped_lines_fail_only_under_strict(tmp_path):
    text = "ready\n" + as_lines([{"event": "join", "seats": 3, "format": "png"}, good()])
    status, report = reported(tmp_path, text)
    assert (status, report["failures"]) == (0, [])
    assert (
        'skipped 2 lines with nothing to check; the first is line 1: "ready"'
        in report["warnings"][0]
    )
    assert reported(tmp_path, text, "--strict")[0] == 1


def test_every_form_of_the_report_has_the_fault(tmp_path):
    junit = tmp_path / "junit.xml"
    status, report = reported(tmp_path, [good(), doubled(), doubled()], "--junit", junit)
    [failure] = report["failures"]
    assert (status, failure["rule"], failure["line"]) == (1, "cards.conserved", 2)
    assert (failure["states"], failure["last_line"]) == (2, 3)
    assert failure["message"] in junit.read_text()


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"format": 1, "rules": {"players": 2}}], "nothing was checked: no line has a state"),
        ([{"action": sample()[1]["action"]}], "nothing was checked: no line has a state"),
        ([{"seats": [{}, {}]}], "nothing was checked"),
        ([{"hands": []}], 'no cards were found; line 1 is {"hands": []}; print the whole game'),
        ([{"temperatures": [21, 22, 22, 23, 25, 24, 22, 21, 20]}], "no cards were found"),
        ([good(), good() | {"stock": ["1H"]}], 'line 2: "1H" is not a card'),
        ([good(), good() | {"stock": 40}], "`$.stock`; give the cards as a list"),
        ([good(), good() | {"phase": "race"}], "--any-shape reads a program's own"),
        ([good(), {"stock": []}], 'line 2: this state has no "seats"'),
        ([good(), {"seats": [{"player": 1}, {}]}], "only some seats"),
        ([good(), {"seats": [{}] * 100_000}], "more than 100 players"),
        ([{"format": 3}], "format 3 is newer"),
    ],
)
@pytest.mark.parametrize("flags", [(), ("--all-piles",)])
def test_success_is_never_reported_for_what_could_not_be_read(records, cause, flags, tmp_path):
    result = in_process("audit", *flags, saved(tmp_path, records))
    assert (result.returncode, "PASSED" in result.stdout) == (2, False)
    assert cause in result.stderr

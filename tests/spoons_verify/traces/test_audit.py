import pytest

from spoons_verify.invariants import INVARIANTS
from spoons_verify.protocol import codec, wire
from spoons_verify.traces.audit import Audit
from spoons_verify.traces.causes import _CAUSES
from spoons_verify.traces.partial import Known
from tests.support.commands import spoons
from tests.support.logs import sample, saved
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


def audited(folder, *records, **known):
    audit = Audit(saved(folder, list(records)), Known(**known))
    return [f"{each.rule}: {each.cause}" for each in audit.violations()], list(audit.unchecked())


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
    assert audited(tmp_path, state, players=4, word="NO") == ([], [])
    spoil(state)
    assert said in "\n".join(audited(tmp_path, state, players=4, word="NO")[0])


def test_no_invariant_lacks_an_explanation():
    assert set(_CAUSES) == {invariant.holds for invariant in INVARIANTS}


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
    assert audited(tmp_path, *(without(state, field) for state in states))[0] == []


def test_what_could_not_be_checked_is_said(tmp_path):
    result = spoons("audit", saved(tmp_path, [without(good(), "spoons", "stock")]))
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


def test_a_pile_under_another_name_is_pointed_out(tmp_path):
    state = good()
    state["deck"] = state.pop("stock")
    assert 'ignored keys: "deck"' in spoons("audit", saved(tmp_path, [state])).stdout


def test_hands_alone_show_a_card_twice(tmp_path):
    state = {"seats": [{"hand": ["7h", "2c", "3c", "4c"]}, {"hand": ["7♥", "5c", "6c", "8c"]}]}
    assert audited(tmp_path, state)[0] == [
        "cards.conserved: 7H is both in player 0's hand and in player 1's hand"
    ]


def test_a_program_without_queues_can_say_so_and_is_then_held_to_52_cards(tmp_path):
    state = without(good(), "waiting", "drawn")
    assert "add --all-piles" in spoons("audit", saved(tmp_path, [state])).stdout
    assert audited(tmp_path, state, all_piles=True)[0] == ["cards.conserved: AH, AS are nowhere"]
    state["stock"] += ["AH", "AS"]
    assert audited(tmp_path, state, players=4, word="NO") == ([], [])


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"format": 1, "rules": {"players": 2}}], "nothing was checked: no line has a state"),
        ([{"seats": [{}, {}]}], "nothing was checked: every invariant needs"),
        ([{"hands": []}], "line 1: this is neither a state"),
        ([good(), good() | {"stock": ["1H"]}], 'line 2: "1H" is not a card'),
        ([good() | {"stock": 40}], "`$.stock`; give the cards as a list"),
        ([{"seats": [{"player": 1}, {}]}], "only some seats"),
        ([{"seats": [{}] * 100_000}], "more than 100 players"),
        ([{"format": 2}], "format 2 is newer"),
    ],
)
def test_success_is_never_reported_for_what_could_not_be_read(records, cause, tmp_path):
    result = spoons("audit", saved(tmp_path, records))
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr

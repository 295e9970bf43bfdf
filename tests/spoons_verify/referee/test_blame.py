"""Which rules an exchange puts to the test, and which one a wrong answer is blamed on."""

import pytest
from msgspec.structs import replace

from spoons import Draw, Grab, Leave, Pass, Reshuffle, SpoonTaken
from spoons.rules import Proposal
from spoons_verify.claims.values import OPTIONS
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Ask, answer
from spoons_verify.referee.compare import Scope
from spoons_verify.referee.judge import judge
from spoons_verify.referee.stakes import rules_exercised
from tests.support.kit import rules_of, run_kit
from tests.support.styled_port import RELEASED
from tests.support.tables import seat, table

ACES = "AC AD AH AS"
SCOPES = [Scope(codes, events) for codes in (True, False) for events in (True, False)]

PLAIN = table()
FOUR = table(seat(0), seat(1, ACES), seat(2))
LAST_SPOON = table(seat(0), seat(1, ACES, spoon=True), seat(2))
QUEUE = table(seat(0, drawn="KC"), seat(1, waiting="7C 8C"), seat(2, drawn="KD"))
RUN_OUT = table(seat(0), seat(1, ACES), stock="")


def under(state, **options):
    return replace(state, rules=replace(state.rules, **options))


@pytest.mark.parametrize(
    ("state", "request_", "first", "also", "never"),
    [
        (PLAIN, Draw(0), "draw.stock", "", "stock.exhausted play.no_turns grab.stealth"),
        (table(stock="AS"), Draw(0), "draw.stock", "stock.exhausted", ""),
        (QUEUE, Draw(1), "draw.queue", "queue.order", "draw.stock"),
        (table(seat(0), seat(1, waiting="7C")), Draw(1), "draw.queue", "", "queue.order"),
        (QUEUE, Draw(0), "draw.single", "refusal.unchanged", "draw.stock refusal.order"),
        (LAST_SPOON, Draw(0), "draw.stock", "grab.stealth", ""),
        (QUEUE, Pass(0, "KC"), "pass.choice", "pass.left queue.order", "pass.discard"),
        (QUEUE, Pass(2, "KD"), "pass.choice", "pass.discard", "pass.left pass.under_stock"),
        (under(QUEUE, discards="stock"), Pass(2, "KD"), "pass.choice", "pass.under_stock", ""),
        (PLAIN, Grab(0), "grab.false", "letter.next dealer.left", "play.sequence round.loser"),
        (FOUR, Grab(1), "grab.first", "", "play.sequence round.end grab.follow"),
        (FOUR, Grab(0), "grab.own_hand", "grab.false", "play.sequence grab.any_hand"),
        (under(FOUR, false_grab="any_hand"), Grab(0), "grab.any_hand", "", "grab.false"),
        (LAST_SPOON, Grab(0), "grab.follow", "round.loser play.sequence", "player.out"),
        (LAST_SPOON, Grab(1), "grab.once", "", "play.sequence grab.follow"),
        (RUN_OUT, Grab(1), "grab.first", "round.loser", "play.sequence"),
        (under(PLAIN, early_grab="refused"), Grab(0), "grab.too_early", "", "grab.false"),
        (under(RUN_OUT, reshuffle="when_no_four"), Reshuffle(()), "reshuffle.no_four", "", ""),
        (PLAIN, Leave(1), "player.leave", "spoons.removal", "letter.next"),
        (PLAIN, Ask(1), "moves.legal", "", ""),
        (None, Proposal(13), "table.players", "", "game.start table.word"),
    ],
)
def test_a_rule_is_credited_only_where_it_is_at_stake(state, request_, first, also, never):
    rules = rules_exercised(answer(state, request_))
    assert rules[0] == first
    assert {*also.split()} <= {*rules}
    assert {*never.split()}.isdisjoint(rules)


def reply(exchange, scope):
    """The answer as a port of that scope gives it."""
    said = codec.as_json(exchange.outcome())
    if not scope.events:
        said.pop("events", None)
    return said | {"error": "no"} if exchange.error and not scope.codes else said


def broken(right, said, scope):
    return judge(right.before, right.request, said, scope).broken


def as_if(**options):
    """A port that plays by other options."""
    return lambda state, request: answer(under(state, **options), request)


def instead(other):
    return lambda state, request: answer(state, other)


def refusing(code):
    return lambda state, request: replace(
        answer(state, request), after=state, error=code, events=None
    )


def spoiling(change):
    def port(state, request):
        right = answer(state, request)
        return replace(right, after=replace(right.after, **change(right.after)))

    return port


def with_seat(position, **fields):
    def change(state):
        seats = [*state.seats]
        seats[position] = replace(seats[position], **fields)
        return {"seats": tuple(seats)}

    return spoiling(change)


def letting_anyone_grab(state, request):
    after = replace(state, seats=(replace(state.seats[0], spoon=True), *state.seats[1:]))
    return replace(answer(state, request), after=after, events=(SpoonTaken(0),))


def ignoring(state, request):
    return replace(answer(state, request), after=state, events=())


NEARLY_OUT = under(
    table(seat(0, letters=1), seat(1, ACES, spoon=True), seat(2, letters=1)), word="NO"
)

WRONG = [
    ("letter.next", NEARLY_OUT, Grab(0), with_seat(1, letters=0)),
    ("grab.first", RUN_OUT, Grab(1), ignoring),
    ("draw.stock", PLAIN, Draw(0), spoiling(lambda s: {"stock": s.stock[::-1]})),
    ("queue.order", QUEUE, Draw(1), with_seat(1, drawn="8C", waiting=("7C",))),
    ("queue.order", QUEUE, Pass(0, "KC"), with_seat(1, waiting=("KC", "7C", "8C"))),
    ("pass.left", QUEUE, Pass(0, "KC"), with_seat(1, waiting=("7C", "8C"))),
    ("pass.discard", QUEUE, Pass(2, "KD"), as_if(discards="stock")),
    ("pass.under_stock", under(QUEUE, discards="stock"), Pass(2, "KD"), as_if(discards="pile")),
    ("spoons.count", PLAIN, Draw(0), spoiling(lambda s: {"spoons": 3})),
    ("letter.next", PLAIN, Draw(0), with_seat(2, letters=1)),
    ("refusal.unchanged", QUEUE, Draw(0), spoiling(lambda s: {"stock": s.stock[1:]})),
    ("grab.stealth", LAST_SPOON, Draw(0), refusing("already_looking")),
    ("grab.own_hand", FOUR, Grab(0), as_if(false_grab="any_hand")),
    ("grab.any_hand", under(FOUR, false_grab="any_hand"), Grab(0), as_if(false_grab="own_hand")),
    ("grab.false", PLAIN, Grab(0), letting_anyone_grab),
    ("grab.too_early", under(PLAIN, early_grab="refused"), Grab(0), as_if(early_grab="loses")),
    ("dealer.left", PLAIN, Grab(0), as_if(next_dealer="same")),
    ("dealer.same", under(PLAIN, next_dealer="same"), Grab(0), as_if(next_dealer="left")),
    ("player.out", under(PLAIN, word="X"), Grab(0), as_if(word="XY")),
    ("spoons.removal", under(PLAIN, word="X"), Grab(0), spoiling(lambda s: {"spoons": 2})),
    ("round.end", LAST_SPOON, Grab(0), with_seat(0, spoon=True)),
    ("player.leave", PLAIN, Leave(1), instead(Leave(2))),
    (
        "reshuffle.no_four",
        under(RUN_OUT, reshuffle="when_no_four"),
        Reshuffle(RUN_OUT.discard),
        as_if(reshuffle="when_empty"),
    ),
    ("moves.legal", QUEUE, Ask(0), instead(Ask(1))),
]


@pytest.mark.parametrize("scope", SCOPES, ids=repr)
@pytest.mark.parametrize(("rule", "state", "request_", "port"), WRONG, ids=[w[0] for w in WRONG])
def test_a_wrong_answer_is_blamed_on_the_rule_that_it_breaks(rule, state, request_, port, scope):
    right = answer(state, request_)
    assert broken(right, reply(right, scope), scope) == []
    assert broken(right, reply(port(state, request_), scope), scope) == [rule]


def test_a_wrong_code_or_event_counts_only_where_it_is_compared():
    refused, last_card = answer(QUEUE, Draw(0)), answer(table(stock="AS"), Draw(0))
    wrong_code = reply(replace(refused, error="stock_empty"), Scope())
    silent = reply(replace(last_card, events=last_card.events[:1]), Scope())
    assert broken(refused, wrong_code, Scope()) == ["draw.single"]
    assert broken(last_card, silent, Scope()) == ["stock.exhausted"]
    assert broken(refused, wrong_code, Scope(codes=False)) == []
    assert broken(last_card, silent, Scope(events=False)) == []


def test_the_order_of_a_hand_is_never_what_is_blamed():
    right = answer(QUEUE, Pass(0, "KC"))
    said = reply(right, Scope())
    said["state"]["seats"][0]["hand"].reverse()
    assert broken(right, said, Scope()) == []
    said["state"]["seats"][1]["waiting"].pop()
    assert broken(right, said, Scope()) == ["pass.left"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ("early_grab_never_refused", "grab.too_early"),
        ("discard_on_top_of_stock", "pass.under_stock"),
        ("only_dealers_four_stops_a_reshuffle", "reshuffle.no_four"),
        ("leaving_moves_the_deal", "player.leave"),
    ],
)
def test_the_kit_blames_a_fault_in_an_addition_on_its_rule(fault, rule):
    added = {name: [*OPTIONS[name]] for name in ("early_grab", "discards", "reshuffle")}
    report = run_kit(fault, features=(*RELEASED, "leave"), supports=added, shrink_steps=0)
    assert rules_of(report["failures"]) == [rule]

"""The vectors are enough by themselves, for a port that runs nothing else."""

import json
from functools import cache
from itertools import product
from typing import get_args

import pytest
from msgspec.structs import replace

from spoons import DECK, Action, Deal, Grab, Leave, LetterGiven, SpoonTaken
from spoons.rules import Proposal
from spoons_verify.claims import THEOREMS, trials
from spoons_verify.logs.resending import games_to_send
from spoons_verify.play.plan import vectors
from spoons_verify.protocol.exchange import answer
from spoons_verify.protocol.rulebook import SPEC, rulebook
from spoons_verify.smt.cases import cases
from spoons_verify.smt.obligations import Exploration, Task
from spoons_verify.smt.setting import Setting
from tests.spec_files import RELEASE

pytestmark = pytest.mark.slow


@cache
def traditional():
    return [games_to_send(str(path))[0] for path in SPEC.glob("vectors/*.jsonl")]


def test_the_vectors_reach_every_kind_of_outcome_that_the_prover_finds_in_the_engine():
    setting = Setting([*THEOREMS.values()])
    steps = [
        path.experiment
        for case in cases(3)
        if case.trial is trials.transition
        for path in Exploration(setting, case, Task()).paths
    ]
    kinds = {(type(step.action), step.refusal, *map(type, step.events)) for step in steps}
    reached = {each.kind for each in vectors() if type(each.request) in get_args(Action | Leave)}
    assert reached == kinds


def test_the_traditional_vectors_end_a_round_in_every_way():
    def ending(exchange):
        letter = next(event for event in exchange.events if isinstance(event, LetterGiven))
        dealer_lost = letter.player == exchange.before.seats[0].player
        first, last = (type(exchange.events[index]).__name__ for index in (0, -1))
        return first, last, dealer_lost, exchange.before.rules.next_dealer

    ends = (each for file in traditional() for each in file if LetterGiven in each.kind)
    causes, results = ("FalseGrab", "SpoonTaken"), ("LetterGiven", "SpoonRemoved", "GameWon")
    assert {*map(ending, ends)} == {*product(causes, results, (True, False), ("left", "same"))}


def test_each_line_names_its_rules_and_each_file_its_release():
    for path in SPEC.glob("vectors/**/*.jsonl"):
        lines = [json.loads(text) for text in path.read_bytes().splitlines()]
        assert lines[0]["release"] == RELEASE
        assert all(line["rules_at_stake"] for line in lines)
        named = {rule for line in lines for rule in line["rules_at_stake"]}
        assert named == {*lines[0]["covers"]} <= {*rulebook()}


def with_seats(state, **changes):
    seats = (
        replace(seat, **{field: change(seat) for field, change in changes.items()})
        for seat in state.seats
    )
    return replace(state, seats=tuple(seats))


def sound(exchange, memory):
    return exchange.after


def queue_one_short_of_the_longest(exchange, memory):
    return with_seats(exchange.after, waiting=lambda seat: seat.waiting[: len(DECK) - 2 * 4 - 1])


def discards_one_short_of_the_most(exchange, memory):
    return replace(exchange.after, discard=exchange.after.discard[: len(DECK) - 2 * 4 - 1])


def comes_back(field, after):
    """What a seat had there when `after` ended a round is hidden until the next deal."""

    def fault(exchange, memory):
        if isinstance(exchange.request, after) and exchange.before and not exchange.error:
            memory["left"] = {seat.player: getattr(seat, field) for seat in exchange.before.seats}
        if not isinstance(exchange.request, Deal) or exchange.error:
            return exchange.after
        left = memory.pop("left", {})
        return with_seats(
            exchange.after, **{field: lambda seat: left.get(seat.player, getattr(seat, field))}
        )

    fault.__name__ = f"{field}_comes_back_after_{after.__name__}"
    return fault


def dealer_by_a_count_of_one_byte(exchange, memory):
    if exchange.starts_game:
        memory["rounds"] = 0
    if LetterGiven not in exchange.kind:
        return exchange.after
    memory["rounds"] += 1
    seats, wrapped = exchange.after.seats, memory["rounds"] // 256 * 256
    turn = -wrapped % len(seats)
    return replace(exchange.after, seats=seats[turn:] + seats[:turn])


def no_win_by_the_last_spoon(exchange, memory):
    by_spoon = SpoonTaken in exchange.kind
    if by_spoon and exchange.after.phase == "over":
        return replace(exchange.after, phase="deal")
    return exchange.after


def passes(port, file):
    state, memory = None, {}
    for expected in file:
        exchange = answer(state, expected.request)
        state = exchange.after and port(exchange, memory)
        if state != expected.after:
            return False
    return True


@pytest.mark.parametrize(
    "port",
    [
        sound,
        queue_one_short_of_the_longest,
        discards_one_short_of_the_most,
        *(comes_back(field, after) for field in ("waiting", "drawn") for after in (Grab, Proposal)),
        dealer_by_a_count_of_one_byte,
        no_win_by_the_last_spoon,
    ],
)
def test_the_traditional_vectors_catch_a_fault_in_a_far_corner(port):
    assert all(passes(port, file) for file in traditional()) == (port is sound)

"""The moves that Hypothesis may make. What is checked after each is left to subclasses."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from random import Random
from typing import Concatenate, ParamSpec, TypeVar, cast

from hypothesis import HealthCheck, event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from spoons import DECK, Deal, Leave, Pass, Reshuffle, Rules
from spoons.cards import HAND_SIZE, RANKS
from spoons.rules import PLAYER_COUNTS
from spoons_verify.conformance.live import Astray
from spoons_verify.play.builder import GoalMissed, Table
from spoons_verify.play.capabilities import EVERYTHING, race_is_on
from spoons_verify.play.decks import four, near_misses, shuffled, stacked
from spoons_verify.play.plan import ATTEMPTS, Plan
from spoons_verify.play.probes import every_kind_of_action, near_shuffles, strangers
from spoons_verify.play.script import Script
from spoons_verify.play.wander import move_a_card
from spoons_verify.protocol.exchange import Ask, Exchange
from spoons_verify.protocol.options import FIELDS

T = TypeVar("T")
M = TypeVar("M", bound="GameMachine")
P = ParamSpec("P")

QUICK = settings(
    max_examples=200,
    stateful_step_count=25,
    derandomize=True,
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)

_USUAL_EXAMPLES = 100

# An index is taken modulo what there is to choose from, so that no draw is ever wasted.
indexes = st.integers(0, 4 * PLAYER_COUNTS[-1])
ranks = st.sampled_from(RANKS)


class _FromTheProfile:
    """A machine's settings: the Hypothesis profile in force when it runs, or `QUICK` if none is."""

    def __get__(self, *_: object) -> settings:
        profile = settings.default or QUICK
        built_in = profile in map(settings.get_profile, ("default", "ci"))
        if built_in and profile.max_examples == _USUAL_EXAMPLES:
            return QUICK
        # One rule may make thousands of moves, so no time for an example is too long.
        return settings(profile, deadline=None, suppress_health_check=list(HealthCheck))


FROM_THE_PROFILE = cast(settings, _FromTheProfile())


def nth(choices: Sequence[T], index: int) -> T:
    return choices[index % len(choices)]


def as_far_as_it_goes(move: Callable[Concatenate[M, P], None]) -> Callable[Concatenate[M, P], None]:
    """The options or a port's capabilities may stop a move short. Hypothesis counts that."""

    @wraps(move)
    def attempt(machine: M, /, *args: P.args, **kwargs: P.kwargs) -> None:
        try:
            with machine.script.at_the_ports_table():
                move(machine, *args, **kwargs)
        except GoalMissed:
            event(f"{move.__name__} missed its goal")
        except Astray:
            event("the port dealt four of a kind")
            machine.start(machine.script.rules, machine.script.random)

    return attempt


class GameMachine(RuleBasedStateMachine):
    """Single moves alone would hardly ever end a round, so some rules make many."""

    script: Script
    plan = Plan(EVERYTHING)
    table: Table | None = None

    def check(self, exchanges: list[Exchange]) -> None:
        raise NotImplementedError

    @invariant()
    def all_is_well(self) -> None:
        self.script.catch_up()
        exchanges, self.script.exchanges = self.script.exchanges, []
        self.check(exchanges)

    def teardown(self) -> None:
        # If a rule tripped over a wrong state, the step that made the state is the one to report.
        if hasattr(self, "script"):
            self.all_is_well()

    def position(self, index: int) -> int:
        return nth(self.script.positions, index)

    def phase_is(self, phase: str) -> bool:
        return self.script.state.phase == phase

    def round_can_start(self) -> bool:
        """A port that deals unasked is never between rounds, but play can lead anywhere."""
        state = self.script.state
        by_play = self.plan.by_play and state.phase == "play" and not race_is_on(state)
        return state.phase == "deal" or by_play

    @initialize(choices=st.tuples(*[indexes] * len(FIELDS)), seed=st.integers(0, 999))
    def new_game(self, choices: tuple[int, ...], seed: int) -> None:
        values = (nth(self.plan.values[field], i) for field, i in zip(FIELDS, choices, strict=True))
        self.start(Rules(*values), Random(seed))

    def start(self, rules: Rules, random: Random) -> None:
        """A port's own deal may be one that cannot be played on from."""
        for _ in range(ATTEMPTS):
            with suppress(Astray):
                self.script = Script(rules, random, self.plan.capabilities, self.table)
                return
        raise AssertionError("each new game of the port is dealt with a four of a kind")

    @precondition(lambda self: self.phase_is("deal"))
    @rule(holder=indexes, rank=ranks, miss=st.none() | indexes)
    @as_far_as_it_goes
    def deal(self, holder: int, rank: str, miss: int | None) -> None:
        """Deal someone four of a kind, or a near miss with what it lacks on top of the stock."""
        hand = four(rank) if miss is None else nth(near_misses(rank), miss)
        top = [card for card in four(rank) if card not in hand]
        rest = shuffled(DECK, self.script.random)
        hands = {self.position(holder): hand}
        self.script.open_round(stacked(len(self.script.seats), hands, top, rest))

    @precondition(lambda self: self.phase_is("play"))
    @rule(seat=indexes)
    @as_far_as_it_goes
    def collect_four(self, seat: int) -> None:
        self.script.deal_four(self.position(seat), RANKS[0])

    @precondition(lambda self: self.phase_is("play"))
    @rule(seat=indexes, swap=st.booleans())
    @as_far_as_it_goes
    def move_a_card(self, seat: int, swap: bool) -> None:
        move_a_card(self.script, self.position(seat), swap=swap)

    @precondition(lambda self: self.phase_is("play"))
    @rule(seat=indexes, place=st.none() | st.integers(0, HAND_SIZE - 1))
    @as_far_as_it_goes
    def send_a_card_to(self, seat: int, place: int | None) -> None:
        self.script.draw(self.position(seat))
        self.try_what_is_forbidden(seat)
        self.script.pass_on(self.position(seat), place)

    @precondition(lambda self: self.phase_is("play"))
    @rule(up_to=indexes, reshuffles=st.integers(0, 2))
    @as_far_as_it_goes
    def run_out_the_stock(self, up_to: int, reshuffles: int) -> None:
        for _ in range(reshuffles):
            self.script.drain(0)
            self.script.settle()
            self.script.reshuffle()
        for position in range(self.position(up_to) + 1):
            self.script.drain(position)
        self.try_what_is_forbidden(up_to)
        self.offer_a_shuffle(up_to)

    @precondition(lambda self: self.round_can_start())
    @rule(seat=indexes, rank=ranks)
    @as_far_as_it_goes
    def run_out_the_stock_past_four_of_a_kind(self, seat: int, rank: str) -> None:
        self.script.deal_four(self.position(seat), rank)
        self.run_out_the_stock(up_to=len(self.script.seats) - 1, reshuffles=0)

    @rule(index=indexes)
    @as_far_as_it_goes
    def offer_a_shuffle(self, index: int) -> None:
        discard = self.script.state.discard
        self.script.probe(Deal(nth(near_shuffles(DECK), index)))
        self.script.offer(Reshuffle(nth([discard[::-1], *near_shuffles(discard)], index)))

    @rule(seat=indexes)
    @as_far_as_it_goes
    def grab(self, seat: int) -> None:
        self.script.grab(self.position(seat))

    @precondition(lambda self: self.script.capabilities.understands(Leave(0)))
    @rule(seat=indexes)
    @as_far_as_it_goes
    def leave(self, seat: int) -> None:
        self.script.probe(Leave(nth(strangers(self.script.state), seat)))
        self.script.offer(Leave(nth(self.script.seats, seat).player))

    @precondition(lambda self: self.round_can_start())
    @rule(seat=indexes, rank=ranks)
    @as_far_as_it_goes
    def deal_and_take_a_spoon(self, seat: int, rank: str) -> None:
        self.script.deal_four(self.position(seat), rank)
        self.script.take_spoon(self.position(seat))
        self.try_what_is_forbidden(seat)

    @precondition(lambda self: self.round_can_start())
    @rule(loser=indexes, false_grab=st.booleans(), until_out=st.booleans())
    @as_far_as_it_goes
    def lose(self, loser: int, false_grab: bool, until_out: bool) -> None:
        play = self.script.knock_out if until_out else self.script.lose_round
        play(nth(self.script.seats, loser).player, false_grab=false_grab)

    @rule(seat=indexes, card=st.sampled_from(DECK))
    @as_far_as_it_goes
    def pass_any_card(self, seat: int, card: str) -> None:
        self.script.offer(Pass(nth(self.script.seats, seat).player, card))

    @rule(seat=indexes)
    @as_far_as_it_goes
    def try_what_is_forbidden(self, seat: int) -> None:
        state = self.script.state
        players = [nth(state.seats, seat).player, nth(strangers(state), seat)]
        players += [each.player for each in state.seats if each.spoon or each.drawn][:2]
        for action in every_kind_of_action(state, players):
            self.script.probe(action)
        for player in players:
            self.script.do(Ask(player))

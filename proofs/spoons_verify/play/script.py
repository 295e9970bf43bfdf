"""Goals for whole hands and rounds, reached by stacking the deck if that works and else by play."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from spoons import DECK, Deal, Grab, SpoonTaken, four_of_a_kind, new_game
from spoons_verify.play import planner
from spoons_verify.play.builder import ScriptBuilder
from spoons_verify.play.decks import four, shuffled, stacked
from spoons_verify.protocol.exchange import answer
from spoons_verify.referee.shuffled import losers

T = TypeVar("T")


class Script(ScriptBuilder):
    """Each goal is checked, and one that is not reached raises `GoalMissed`."""

    brief = False
    """Whether to try only a few of a scenario's cases, since each takes long by play."""

    def some(self, cases: Sequence[T], few: int = 2) -> Sequence[T]:
        return shuffled(cases, self.random)[:few] if self.brief else cases

    @property
    def collects_fours(self) -> bool:
        """Whether a four of a kind has to come by play."""
        return not (self.capabilities.takes_decks and self.capabilities.takes_dealt_four)

    @cached_property
    def can_lose_by_false_grab(self) -> bool:
        dealt = answer(new_game(self.rules), Deal(stacked(self.rules.players, {}))).after
        grab = answer(dealt, Grab(0))
        return not grab.error and self.capabilities.allows(grab)

    def open_round(self, deck: Sequence[str]) -> None:
        """Have a round in play, from this deck if the port takes one and has not dealt already."""
        if self.state.phase == "deal":
            self.do(Deal(deck if self.capabilities.takes_dealt_four else self._without_four(deck)))
        self.expect(self.state.phase == "play", "a round is in play")

    def _without_four(self, deck: Sequence[str]) -> Sequence[str]:
        """The deck with the last card of each four of a kind near the top of the stock."""
        dealt = answer(self.state, Deal(deck)).after
        assert dealt
        hands, stock = [[*seat.hand] for seat in dealt.seats], [*dealt.stock]
        for depth, hand in enumerate(hand for hand in hands if four_of_a_kind(tuple(hand))):
            hand[-1], stock[depth] = stock[depth], hand[-1]
        return stacked(len(hands), dict(enumerate(hands)), stock)

    def deal(self, hands: Mapping[int, Sequence[str]] = {}, top: Sequence[str] = ()) -> None:
        """Have these seats hold these cards. With a stacked deck, `top` starts the stock."""
        self.open_round(stacked(len(self.seats), hands, top))
        for done, (position, hand) in enumerate(hands.items()):
            planner.hold(self, position, hand, settled=[*hands][:done])
        held = all({*hand} <= {*self.seats[position].hand} for position, hand in hands.items())
        self.expect(held, "each seat holds its cards")

    def deal_shuffled(self) -> None:
        self.open_round(shuffled(DECK, self.random))

    def deal_four(self, position: int, rank: str) -> None:
        """Have the seat hold four of a kind: of this rank, or by play of whichever is nearest."""
        self.open_round(stacked(len(self.seats), {position: four(rank)}))
        if not four_of_a_kind(self.seats[position].hand):
            planner.reach_four(self, [position])

    def grab(self, position: int) -> None:
        """Reach for a spoon, come what may, unless the port is spared such a grab."""
        self.offer(Grab(self.seats[position].player))

    def take_spoon(self, position: int) -> None:
        if self.seats[position].spoon and "grabs" in self.capabilities.unasked:
            return
        player = self.seats[position].player
        events = answer(self.state, Grab(player)).events or ()
        self.expect(events and isinstance(events[0], SpoonTaken), "a player takes a spoon")
        self.do(Grab(player))

    def scramble(self, first: int, loser: int) -> None:
        """Everyone but the loser takes a spoon, `first` first."""
        rounds = self.rounds_ended
        for position in (first, *(p for p in self.positions if p not in (first, loser))):
            if self.rounds_ended == rounds:
                self.take_spoon(position)

    def lose_round(self, player: int, *, false_grab: bool) -> None:
        """Have the player lose a round: by a false grab if asked and possible, else as slowest.

        A port's own grabs may make another lose.
        """
        before, forced = self.state, "grabs" in self.capabilities.unasked
        if forced and (player in before.out or before.phase == "over"):
            return
        self.expect(player not in before.out, "a player is still in")
        loser = [seat.player for seat in self.seats].index(player)
        if false_grab and self.can_lose_by_false_grab:
            self.deal()
            self.do(Grab(player))
        else:
            others = [position for position in self.positions if position != loser]
            first = self.pick(others)
            self.open_round(stacked(len(self.seats), {first: four("Q")}))
            if not four_of_a_kind(self.seats[first].hand):
                first = planner.reach_four(self, others)
            self.scramble(first, loser)
        lost = losers(before, self.state)
        self.expect(lost if forced else player in lost, "a player loses the round")

    def knock_out(self, player: int, *, false_grab: bool) -> None:
        for _ in range(len(self.rules.word) * len(self.seats)):
            if player not in self.state.out and self.state.phase != "over":
                self.lose_round(player, false_grab=false_grab)
        forced = "grabs" in self.capabilities.unasked
        self.expect(forced or player in self.state.out, "a player is out")

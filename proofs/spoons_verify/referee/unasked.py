"""The steps that a reply stands for: the one asked for, and those that a program took by itself.

A reshuffle may come before the asked step. Shuffles, draws and grabs may follow it. Each is read
from the reply's events or its state, and put to the engine, so nothing here can make a reply right.
"""

from collections.abc import Iterator, Sequence
from itertools import dropwhile

from msgspec import Struct
from msgspec.structs import replace

import spoons
from spoons import Deal, Draw, FalseGrab, Grab, Pass, Reshuffled, Seat, State, can_reshuffle
from spoons.rules import Proposal
from spoons.state import DEALER, Table
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, Exchange, Request, answer, ends_round
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnReshuffle, OwnShuffle
from spoons_verify.referee.compare import Scope, cards_have_stopped, plainly_agrees
from spoons_verify.referee.shuffled import dealt_anew, filled_in, losers, new_stock, unseen

Steps = tuple[Exchange, ...]
"""What one reply stands for, in order. All but one are `unasked`."""

Course = tuple[Steps, Exchange | None]
"""Some right steps, and the forbidden one that the program went on to take, if it did."""

_OwnStep = Draw | Grab | Pass | OwnShuffle
_KINDS = {Draw: "draws", Grab: "grabs", OwnDeal: "shuffles", OwnReshuffle: "shuffles"}


def settle(
    before: State | None,
    request: Request | OwnShuffle,
    said: wire.Outcome,
    scope: Scope,
    asked: Exchange | None = None,
) -> Steps | None:
    """The steps that make a reply right, if any do. `asked` is the engine's answer, if at hand."""
    if said.events and isinstance(request, Proposal):
        said = replace(said, events=None)
    for steps, _ in Tracker(said, scope, hopeful=True).courses(before, request, asked):
        if plainly_agrees(joined(steps), said, scope):
            return steps
    return None


def joined(steps: Steps) -> Exchange:
    """The steps as the one exchange that a reply answers."""
    if len(steps) == 1:
        return steps[0]
    request = asked_in(steps).request
    events = tuple([event for each in steps for event in each.events or ()])
    told = None if isinstance(request, Proposal) else events
    return Exchange(request, steps[0].before, steps[-1].after, events=told)


def asked_in(steps: Steps) -> Exchange:
    return steps[1] if steps[0].unasked else steps[0]


def has_unseen_round(steps: Sequence[Exchange]) -> bool:
    """Whether the steps of one reply deal a round and end it."""
    return any(map(ends_round, dropwhile(lambda step: type(step.request) is not Deal, steps)))


class Tracker(Struct, frozen=True):
    """Follows the marks that steps have left in a reply.

    If it is `hopeful`, a letter shows that a round has ended. Otherwise the reply is wrong, and
    perhaps in its letters, so only new hands do.
    """

    said: wire.Outcome
    scope: Scope
    hopeful: bool

    def courses(
        self, before: State | None, request: Request | OwnShuffle, asked: Exchange | None = None
    ) -> Iterator[Course]:
        if asked is None or isinstance(request, OwnShuffle):
            asked = answer(before, self._filled_in(request, before, ()))
        shown, plain = self.said.state, ((asked,), None)
        if not (self.scope.unasked and shown) or self.said.error or isinstance(request, Ask):
            yield plain
            return
        if not asked.error:
            yield from self._after((asked,), shown)
        early = [*self._after_a_reshuffle(asked, shown)]
        yield from [plain] if asked.error and not early else early

    def _after_a_reshuffle(self, asked: Exchange, shown: Table) -> Iterator[Course]:
        before, prompted = asked.before, asked.error == "stock_empty"
        if not (before and "shuffles" in self.scope.unasked and hasattr(asked.request, "player")):
            return
        told = [*map(type, self._still_to_tell(())[:1])] == [Reshuffled]
        marked = self._looks_reshuffled(before, before, shown) or losers(before, shown)
        if not (told or (marked and (prompted or can_reshuffle(before)))):
            return
        first = self._taken(before, OwnReshuffle(), ())
        if first.error and (prompted or not asked.error):
            yield (asked,), first
        elif not first.error and not (then := answer(first.after, asked.request)).error:
            yield from self._after((first, then), shown)

    def _after(self, opening: Steps, shown: Table) -> Iterator[Course]:
        """Events tell even the steps that leave no trace. But they may be what is wrong."""
        if self.scope.events and self.said.events:
            yield self._extended(opening, None)
        yield self._extended(opening, shown)

    def _extended(self, steps: Steps, shown: Table | None) -> Course:
        while state := steps[-1].after:
            own = self._shown_next(steps, state, shown) if shown else self._told_next(steps)
            if own is None or not (type(own) is Pass or _KINDS[type(own)] in self.scope.unasked):
                break
            step = self._taken(state, own, steps)
            if not step.events or type(step.events[0]) is FalseGrab or type(own) is Pass:
                return steps, step
            steps += (step,)
        return steps, None

    def _taken(self, state: State, own: _OwnStep, earlier: Steps) -> Exchange:
        return replace(answer(state, self._filled_in(own, state, earlier)), unasked=True)

    def _filled_in(self, own: Request | OwnShuffle, state: State | None, earlier: Steps) -> Request:
        if not isinstance(own, OwnShuffle):
            return own
        shown = self.said.state
        due = state and state.phase == ("deal" if isinstance(own, OwnDeal) else "play")
        if state and shown and due and self.hopeful and (lost := losers(state, shown)):
            return unseen(own, state, lost[0], self._still_to_tell(earlier))
        return filled_in(own, state, shown)

    def _still_to_tell(self, steps: Steps) -> Sequence[spoons.Event]:
        events = (self.scope.events and self.said.events) or ()
        return events[sum([len(step.events or ()) for step in steps]) :]

    def _told_next(self, steps: Steps) -> _OwnStep | None:
        match next(iter(self._still_to_tell(steps)), None):
            case spoons.Drew(player):
                return Draw(player)
            case spoons.SpoonTaken(player) | FalseGrab(player):
                return Grab(player)
            case Reshuffled():
                return OwnReshuffle()
            case spoons.Dealt():
                return OwnDeal()
            case spoons.Passed(player, card=card) | spoons.Discarded(player, card):
                return Pass(player, card) if card in spoons.DECK else None
        return None

    def _shown_next(self, steps: Steps, state: State, shown: Table) -> _OwnStep | None:
        before = None if steps[0].starts_game else steps[0].before
        grabs, draws = "grabs" in self.scope.unasked, "draws" in self.scope.unasked
        if state.phase != "play":
            dealt = (
                dealt_anew(before, shown) if before and not self.hopeful else shown.phase == "play"
            )
            went_unseen = self.hopeful and grabs and losers(state, shown)
            return OwnDeal() if state.phase == "deal" and (dealt or went_unseen) else None
        if grabs and (grab := self._next_grab(steps, state, shown)):
            return grab
        if cards_have_stopped(state, self.scope) or shown.phase != "play":
            return None
        move = self._next_move(steps, state, shown) if draws else None
        if move and (state.stock or move.player != state.seats[DEALER].player):
            return move
        return OwnReshuffle() if before and self._looks_reshuffled(before, state, shown) else move

    def _looks_reshuffled(self, before: State, state: State, shown: Table) -> bool:
        """Whether the stock has new cards. Out of turn, they must be those of the old pile."""
        if not state.discard or shown.phase != "play":
            return False
        if can_reshuffle(state):
            filled = not {*new_stock(state, shown)} <= {*before.stock} or not shown.discard
        else:
            filled = bool({*state.discard} & {*before.discard} & {*shown.stock})
        return filled and not dealt_anew(state, shown)

    def _next_grab(self, steps: Steps, state: State, shown: Table) -> Grab | None:
        """Whoever has four of a kind goes first."""
        lost = losers(state, shown)
        if shown.phase != "play" or (lost if self.hopeful else dealt_anew(state, shown)):
            loser = min(state.seats, key=lambda seat: _unlike_a_loser(seat, lost, shown))
            takers = [seat for seat in state.seats if seat is not loser or not lost]
        else:
            held = {seat.player for seat in shown.seats if seat.spoon}
            takers = [seat for seat in state.seats if seat.player in held]
            dealt = any(step.after and step.after.phase == "deal" for step in steps)
            if dealt and not any(map(_has_four, state.seats)):
                return None  # In a new round, such a spoon is one that was not put back.
        waiting = [seat for seat in takers if not seat.spoon]
        return Grab(max(waiting, key=_has_four).player) if waiting else None

    def _next_move(self, steps: Steps, state: State, shown: Table) -> Draw | Pass | None:
        """The dealer's draw comes last, as it may need a reshuffle."""
        if not self.hopeful and (move := _passing_on(state, shown)):
            return move
        old = steps[0].before.seats if steps[0].before and not self.hopeful else ()
        for seat, theirs in zip(state.seats[::-1], shown.seats[::-1], strict=False):
            if theirs.drawn in (None, seat.drawn) or theirs.player != seat.player:
                continue
            just_drawn = seat.drawn and any(step.request == Draw(seat.player) for step in steps)
            kept = any((was.player, was.drawn) == (seat.player, theirs.drawn) for was in old)
            if not (just_drawn or kept):
                return Draw(seat.player)
        return None


def _passing_on(state: State, shown: Table) -> Draw | Pass | None:
    """The next step of a player whose next card is shown to have gone further round the table."""
    ahead = [{*seat.waiting, seat.drawn} for seat in shown.seats] + [{*shown.discard}]
    for at, seat in enumerate(state.seats if not dealt_anew(state, shown) else ()):
        card = seat.drawn or next(iter(state.stock if at == DEALER else seat.waiting), None)
        if card and any(card in cards for cards in ahead[at + 1 : at + 2]):
            return Pass(seat.player, card) if seat.drawn else Draw(seat.player)
    return None


def _unlike_a_loser(seat: Seat, lost: list[int], shown: Table) -> tuple[bool, bool, int]:
    """If a further round went by unseen, there are two losers to choose from."""
    went_out = (*shown.out, seat.player).index(seat.player)
    return seat.player not in lost, seat.spoon or _has_four(seat), went_out


def _has_four(seat: Seat) -> bool:
    return spoons.four_of_a_kind(seat.hand)

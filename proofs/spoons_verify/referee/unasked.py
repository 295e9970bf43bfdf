"""The steps that a reply stands for: the one asked for, and those that a program took by itself.

A reshuffle may come before the asked step. Shuffles, draws and grabs may follow it. Each is read
from the reply's events or its state, and put to the engine, so nothing here can make a reply right.
"""

from collections.abc import Iterator, Sequence
from itertools import dropwhile

from msgspec import Struct
from msgspec.structs import replace

from spoons import (
    Deal,
    Dealt,
    Draw,
    Drew,
    Event,
    FalseGrab,
    Grab,
    Reshuffle,
    Reshuffled,
    Seat,
    SpoonTaken,
    State,
    can_reshuffle,
    four_of_a_kind,
)
from spoons.rules import Proposal
from spoons.state import DEALER, Table
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, Exchange, Request, answer, ends_round
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnReshuffle, OwnShuffle
from spoons_verify.referee.compare import Scope, cards_have_stopped, plainly_agrees
from spoons_verify.referee.shuffled import dealt_anew, filled_in, losers, unseen

Steps = tuple[Exchange, ...]
"""What one reply stands for, in order. All but one are `unasked`."""

_OwnStep = Draw | Grab | OwnShuffle
_KINDS = {Draw: "draws", Grab: "grabs", OwnDeal: "shuffles", OwnReshuffle: "shuffles"}


class Reconstruction(Struct, frozen=True):
    """`forbidden` is the step that the program went on to take, though the rules allow no such."""

    steps: Steps
    forbidden: Exchange | None = None


def settle(
    before: State | None, request: Request | OwnShuffle, said: wire.Outcome, scope: Scope
) -> Steps | None:
    """A quick yes for a well-typed outcome. After a no, the judge has the last word."""
    if said.events and isinstance(request, Proposal):
        said = replace(said, events=None)
    for each in Reconstructor(before, said, scope, hopeful=True).around(request):
        if plainly_agrees(joined(each.steps), said, scope):
            return each.steps
    return None


def joined(steps: Steps) -> Exchange:
    """The steps as the one exchange that a reply answers."""
    if len(steps) == 1:
        return steps[0]
    request = asked_in(steps).request
    events = tuple(event for each in steps for event in each.events or ())
    told = None if isinstance(request, Proposal) else events
    return Exchange(request, steps[0].before, steps[-1].after, events=told)


def asked_in(steps: Steps) -> Exchange:
    return steps[1] if steps[0].unasked else steps[0]


def has_unseen_round(steps: Sequence[Exchange]) -> bool:
    """Whether the steps of one reply deal a round and end it."""
    return any(map(ends_round, dropwhile(lambda step: type(step.request) is not Deal, steps)))


class Reconstructor:
    """If it is `hopeful`, it tries whatever could make the reply right.

    Otherwise the reply is wrong, and only the steps whose marks it bears are taken.
    """

    def __init__(
        self, before: State | None, said: wire.Outcome, scope: Scope, *, hopeful: bool
    ) -> None:
        self._before, self._said, self._scope, self._hopeful = before, said, scope, hopeful
        self._events = (scope.events and said.events) or ()

    def around(self, request: Request | OwnShuffle) -> Iterator[Reconstruction]:
        before, shown = self._before, self._said.state
        asked = answer(before, self._filled_in(request, before, ()))
        if not (self._scope.unasked and shown) or self._said.error or isinstance(request, Ask):
            yield Reconstruction((asked,))
            return
        if not asked.error:
            yield from self._after((asked,), shown)
        if before and not isinstance(request, Proposal | Reshuffle | OwnShuffle):
            yield from self._after_a_reshuffle(before, asked, shown)
        if asked.error:
            yield Reconstruction((asked,))

    def _after_a_reshuffle(
        self, before: State, asked: Exchange, shown: Table
    ) -> Iterator[Reconstruction]:
        told = bool(self._events) and isinstance(self._events[0], Reshuffled)
        prompted = asked.error == "stock_empty"
        if "shuffles" not in self._scope.unasked or not (told or prompted or can_reshuffle(before)):
            return
        if not (told or self._hopeful or self._looks_reshuffled(before, shown)):
            return
        first = self._taken(before, OwnReshuffle(), ())
        if first.error and (prompted or not asked.error):
            yield Reconstruction((asked,), first)
        elif not first.error and not (then := answer(first.after, asked.request)).error:
            yield from self._after((first, then), shown)

    def _after(self, opening: Steps, shown: Table) -> Iterator[Reconstruction]:
        """Events tell even the steps that leave no trace. But they may be what is wrong."""
        if self._events and not opening[0].starts_game:
            yield self._extended(opening, None)
        yield self._extended(opening, shown)

    def _extended(self, steps: Steps, shown: Table | None) -> Reconstruction:
        while state := steps[-1].after:
            own = self._shown_next(steps, state, shown) if shown else self._told_next(steps)
            if own is None or _KINDS[type(own)] not in self._scope.unasked:
                break
            step = self._taken(state, own, steps)
            if not step.events or isinstance(step.events[0], FalseGrab):
                return Reconstruction(steps, step)
            steps += (step,)
        return Reconstruction(steps)

    def _taken(self, state: State, own: _OwnStep, earlier: Steps) -> Exchange:
        return replace(answer(state, self._filled_in(own, state, earlier)), unasked=True)

    def _filled_in(self, own: Request | OwnShuffle, state: State | None, earlier: Steps) -> Request:
        if not isinstance(own, OwnShuffle):
            return own
        shown = self._said.state
        due = state and state.phase == ("deal" if isinstance(own, OwnDeal) else "play")
        if state and shown and due and self._hopeful and (lost := losers(state, shown)):
            return unseen(own, state, lost[0], self._still_to_tell(earlier))
        return filled_in(own, state, shown)

    def _still_to_tell(self, steps: Steps) -> Sequence[Event]:
        return self._events and self._events[sum(len(step.events or ()) for step in steps) :]

    def _told_next(self, steps: Steps) -> _OwnStep | None:
        match self._still_to_tell(steps)[:1]:
            case [Drew(player)]:
                return Draw(player)
            case [SpoonTaken(player) | FalseGrab(player)]:
                return Grab(player)
            case [Reshuffled()]:
                return OwnReshuffle()
            case [Dealt()]:
                return OwnDeal()
        return None

    def _shown_next(self, steps: Steps, state: State, shown: Table) -> _OwnStep | None:
        if state.phase != "play":
            return OwnDeal() if state.phase == "deal" and self._looks_dealt(steps, shown) else None
        if "grabs" in self._scope.unasked and (grab := self._next_grab(steps, state, shown)):
            return grab
        if cards_have_stopped(state, self._scope) or shown.phase != "play":
            return None
        draw = self._next_draw(steps, state, shown) if "draws" in self._scope.unasked else None
        if draw and (state.stock or draw.player != state.seats[DEALER].player):
            return draw
        return OwnReshuffle() if self._looks_reshuffled(state, shown) else draw

    def _looks_dealt(self, steps: Steps, shown: Table) -> bool:
        before, state = self._before, steps[-1].after
        if self._hopeful and state and "grabs" in self._scope.unasked and losers(state, shown):
            return True  # A whole round may have gone by unseen.
        if before is None or steps[0].starts_game or self._hopeful:
            return shown.phase == "play"
        return dealt_anew(before, shown)

    def _looks_reshuffled(self, state: State, shown: Table) -> bool:
        if not state.discard or shown.phase != "play":
            return False
        if can_reshuffle(state):
            stock = self._before.stock if self._before else ()
            filled = not {*shown.stock} <= {*stock} or not shown.discard
            return filled and not dealt_anew(state, shown)
        old_pile = {*state.discard} & {*(self._before.discard if self._before else ())}
        return not old_pile.isdisjoint(shown.stock) and not dealt_anew(state, shown)

    def _next_grab(self, steps: Steps, state: State, shown: Table) -> Grab | None:
        """Whoever has four of a kind goes first."""
        lost = losers(state, shown)
        if shown.phase != "play" or (lost if self._hopeful else dealt_anew(state, shown)):
            loser = min(state.seats, key=lambda seat: _unlike_a_loser(seat, lost, shown))
            takers = [seat for seat in state.seats if seat is not loser or not lost]
        else:
            held = {seat.player for seat in shown.seats if seat.spoon}
            takers = [seat for seat in state.seats if seat.player in held]
            if any(step.after and step.after.phase == "deal" for step in steps):
                # In a new round, a spoon without four of a kind is one that was not put back.
                takers = takers if any(map(_has_four, state.seats)) else []
        waiting = [seat for seat in takers if not seat.spoon]
        return Grab(max(waiting, key=_has_four).player) if waiting else None

    def _next_draw(self, steps: Steps, state: State, shown: Table) -> Draw | None:
        """The dealer's comes last, as it may need a reshuffle."""
        for seat, theirs in zip(state.seats[::-1], shown.seats[::-1], strict=False):
            if theirs.drawn in (None, seat.drawn) or theirs.player != seat.player:
                continue
            draw = Draw(seat.player)
            just_drawn = seat.drawn and any(step.request == draw for step in steps)
            if not just_drawn and (self._hopeful or not self._was_looking_at(theirs)):
                return draw
        return None

    def _was_looking_at(self, seat: Seat) -> bool:
        seats = self._before.seats if self._before else ()
        return any((old.player, old.drawn) == (seat.player, seat.drawn) for old in seats)


def _unlike_a_loser(seat: Seat, lost: list[int], shown: Table) -> tuple[bool, bool, int]:
    """If a further round went by unseen, there are two losers to choose from."""
    went_out = (*shown.out, seat.player).index(seat.player)
    return seat.player not in lost, seat.spoon or _has_four(seat), went_out


def _has_four(seat: Seat) -> bool:
    return four_of_a_kind(seat.hand)

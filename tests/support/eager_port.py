"""A port that does not wait to be told, as real programs do not, and the faults of such ports."""

from msgspec.structs import replace

import spoons
from spoons import SpoonTaken, four_of_a_kind
from tests.support.styled_port import StyledPort


class EagerPort(StyledPort):
    """`habits` are what it does, whatever its hello says. Each has that `chance` every time.

    With `draws` it draws for all who can, with `first` it takes the first spoon inside the winning
    pass, and with `bots` the other spoons. With `keeps_table` it leaves the last round lying,
    and with `drops_card` the card of a winning pass is nowhere.
    """

    def __init__(self, *faults, habits="", chance=1, **style):
        super().__init__(*faults, **style)
        self.habits, self.chance, self.last_round = habits.split(), chance, None

    def does(self, habit):
        return habit in self.habits and self.random.random() < self.chance

    def new(self, request):
        if self.holders() and self.dealt_them:
            self.state = (
                None  # It is rightly not asked to grab with a four of a kind that it dealt.
            )
        reply = super().new(request)
        if "error" not in reply:
            self.dropped, self.dealt_them = None, True
            self.go_on()
        return reply | {"state": self.shown()}

    def act(self, request):
        self.untold = None
        reply = super().act(request)
        if self.untold:
            reply["events"] = [event for event in reply["events"] if event is not self.untold]
        return reply | {"state": self.shown()}

    def play(self, action, prompt):
        events = super().play(action, prompt)
        if action["type"] == "pass" and "drops_card" in self.habits and self.holders():
            self.dropped = action["card"]
            self.untold = next(event for event in events if hasattr(event, "card"))
        return events + self.go_on()

    def step(self, action):
        before, events = self.state, super().step(action)
        if isinstance(action, self.engine.Deal):
            self.dealt_them = True
            assert self.deals or "first" not in self.habits or not self.holders() or self.is_new
        self.dealt_them &= not isinstance(action, self.engine.Pass)
        if self.state.phase != "play":
            self.last_round, self.dropped = before, None
        return events

    @property
    def is_new(self):
        """Whether its hello has yet to say what it does."""
        return "unasked" not in self.hello

    def go_on(self):
        events = self.grab_spoons()
        if self.deals == "unasked" and self.state.phase == "deal":
            events += self.shuffle("deal")
        stopped = self.avoids("stealth") and (self.holders() or self.taken())
        for player in [] if stopped else [seat.player for seat in self.state.seats]:
            if self.does("draws"):
                events += self.draw_for(player)
        return events

    def taken(self):
        return self.state.phase == "play" and any(seat.spoon for seat in self.state.seats)

    def grab_spoons(self):
        events = ()
        if self.holders() and not self.dealt_them and self.does("first"):
            events += self.step(self.engine.Grab(self.holders()[0]))
        for seat in self.random.sample(self.state.seats, len(self.state.seats)):
            if self.taken() and not seat.spoon and self.does("bots"):
                events += self.step(self.engine.Grab(seat.player))
        return events

    def draw_for(self, player):
        dealer, events = self.state.seats[0], ()
        refills = self.deals and self.reshuffles == "in_draw" and dealer.player == player
        if refills and not dealer.drawn and self.engine.can_reshuffle(self.state):
            events = self.shuffle("reshuffle")
        if self.engine.Draw(player) in self.engine.legal_moves(self.state, player):
            events += self.step(self.engine.Draw(player))
        return events

    def shown(self):
        state, last = self.state, self.last_round
        if state and state.phase == "over" and "keeps_table" in self.habits:
            (winner,) = (seat for seat in last.seats if seat.player == state.seats[0].player)
            return replace(last, phase="over", out=state.out, seats=(winner,))
        if state and self.dropped:
            seats = [replace(seat, waiting=self.without(seat.waiting)) for seat in state.seats]
            piles = {name: self.without(getattr(state, name)) for name in ("stock", "discard")}
            return replace(state, seats=seats, **piles)
        return state

    def without(self, pile):
        return tuple(card for card in pile if card != self.dropped)


class ThreeWillDo(EagerPort):
    """It takes the first spoon for three of a kind."""

    def play(self, action, prompt):
        events, state = super().play(action, prompt), self.state
        for at, seat in enumerate(state.seats if action["type"] == "pass" else ()):
            ranks = sorted(card[0] for card in seat.hand)
            three = ranks and (ranks[0] == ranks[2] or ranks[1] == ranks[3])
            if three and not (self.taken() or four_of_a_kind(seat.hand)):
                step = spoons.grabbing.take_spoon(state, at)
                self.state = step.state
                return events + step.events
        return events


class DrawsFromTheBack(EagerPort):
    def draw_for(self, player):
        seats = self.state.seats
        flipped = (replace(s, waiting=s.waiting[::-1]) if s.player == player else s for s in seats)
        looking = any(seat.drawn for seat in seats if seat.player == player)
        self.state = self.state if looking else replace(self.state, seats=tuple(flipped))
        return super().draw_for(player)


class DrawsWhileLooking(EagerPort):
    """A passed card takes the place of the one that its receiver is looking at."""

    def draw_for(self, player):
        seats = self.state.seats
        free = (replace(s, drawn=None) if s.player == player and s.waiting else s for s in seats)
        self.state = replace(self.state, seats=tuple(free))
        return super().draw_for(player)


class DealerKeepsACopy(EagerPort):
    def draw_for(self, player):
        stock, events = self.state.stock, super().draw_for(player)
        self.state = replace(self.state, stock=stock) if stock else self.state
        return events


class BotsGrabInSilence(EagerPort):
    def grab_spoons(self):
        events = super().grab_spoons()
        return events[:1] + tuple(each for each in events[1:] if type(each) is not SpoonTaken)


class BotsCostTwoLetters(EagerPort):
    def grab_spoons(self):
        before, events = self.state, super().grab_spoons()
        if self.state.phase == "deal" and events and len(before.seats) == len(self.state.seats):
            loser = events[-1].player
            seats = (replace(s, letters=s.letters + (s.player == loser)) for s in self.state.seats)
            self.state = replace(self.state, seats=tuple(seats))
        return events


class PlaysRoundsUnseen(EagerPort):
    """After every other deal its bots scramble for the spoons at once."""

    def go_on(self):
        events = super().go_on()
        fresh = self.state.phase == "play" and self.state is getattr(self, "fresh", None)
        if fresh and self.random.random() < 0.5:
            self.state = spoons.scoring.give_letter(self.state, 0, ()).state
            events += self.shuffle("deal") if self.state.phase == "deal" else ()
        return events

    def shuffle(self, kind):
        events = super().shuffle(kind)
        self.fresh = self.state if kind == "deal" else None
        return events


class GrabTurnsTheQueue(EagerPort):
    def grab_spoons(self):
        events, seats = super().grab_spoons(), self.state.seats
        turned = (replace(s, waiting=s.waiting[::-1]) if s.spoon and events else s for s in seats)
        self.state = replace(self.state, seats=tuple(turned))
        return events

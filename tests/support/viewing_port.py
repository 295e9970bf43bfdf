"""The reference port with something more in its views: `python -m tests.support.viewing_port NAME`.

Each of the `LEAKS` gives a secret away. Each of the `HARMLESS` only looks as if it might.
A further argument `unoffered` gives the same port without the feature, to compare times.
"""

import base64
import itertools
import json
import random
import sys
import uuid
import zlib
from collections import Counter

import spoons
from spoons import DECK, Discarded, Drew, Passed, Reshuffled, SpoonTaken, StockExhausted
from spoons_verify.conformance.leaks import find_leaks
from spoons_verify.conformance.leaks.outcome import FOR_EVERY_TABLE
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.reference import ReferencePort
from spoons_verify.play.plan import Plan
from spoons_verify.protocol import codec, wire
from tests.support.styled_port import StyledPort

STOCK, NEXT = "the order of the stock", "the next card of the stock"
ORDER, DRAWN = "the order of a reshuffle", "the card that another player drew"
OWN_QUEUE, QUEUE = "the cards in their own queue", "the cards in another player's queue"
DISCARDS, HAND = "the discards", "another player's hand"
NEAR, TAKER = "how near another player is to four of a kind", "who took a spoon"
CHOICE = "which card another player chose to pass"


class ViewingPort(ReferencePort):
    """`more` is given the port, whose attributes are then those of the player who asks."""

    def __init__(self, more, hello=None, *, bare=False):
        super().__init__()
        self._more, self._hello, self._bare = more, hello or {}, bare
        self.counter, self.games = itertools.count(), 0
        self.history, self.order, self.kept, self.token = [], None, None, None

    def handle(self, request):
        before, reply = self._state, self.reply(codec.encode(request))
        action = request.get("action", {})
        if request["op"] == "hello":
            return codec.as_json(reply) | self._hello
        if request["op"] == "new":
            self.games, self.token, self.history = self.games + 1, uuid.uuid4().hex, []
        if self._state is not before:
            self.history += self._last_events
            self.order = action.get("order")
            drawn = [seat.drawn for seat in before.seats] if before else []
            self.kept = action["card"] not in drawn if "card" in action else None
        return reply

    def _shown_to(self, player):
        self.player, self.state, self.events = player, self._state, self._last_events
        self.own = next((seat for seat in self.state.seats if seat.player == player), None)
        self.others = [seat for seat in self.state.seats if seat is not self.own]
        self.hands = [seat.hand for seat in self.others]
        self.seen = super()._shown_to(player)
        return self._more(self) if self._bare else self.seen | {"more": self._more(self)}

    def cards_of(self, kind):
        return [event.card for event in self.events if isinstance(event, kind)]

    def happened(self, kind):
        return any(isinstance(event, kind) for event in self.events)

    def takers(self):
        return [event.player for event in self.history if isinstance(event, SpoonTaken)]

    def by_nearness(self):
        return [seat.player for seat in sorted(self.others, key=lambda seat: alike(seat.hand))]

    def nearest(self):
        return max(map(alike, self.hands))


class StyledViewer(StyledPort):
    """As strict about its hello as any `StyledPort`. It shows `show(state, player)`."""

    def __init__(self, show=spoons.view, *faults, features=(), **style):
        super().__init__(*faults, features=("events", "view", *features), **style)
        self.show = show

    def view(self, request):
        assert self.state.phase == "play"
        assert request["player"] in range(self.state.rules.players)
        assert not (self.avoids("slow_grabs") and self.holders())
        return {"view": self.show(self.state, request["player"])}


def leaks_of(start, *, steps=FOR_EVERY_TABLE, seed=0, **options):
    """The test of views alone, on the handlers that `start` makes."""
    launcher = Launcher(start)
    plan = Plan.for_port(Port(launcher).greeting, seed)
    return find_leaks(launcher, plan, seed=seed, steps=steps, **options)


def alike(hand):
    return max(Counter(card[0] for card in hand).values())


def in_any_order(items):
    return random.sample(list(items), len(items))


def packed(value):
    return base64.b64encode(json.dumps(value).encode()).decode()


_MICROSECONDS = itertools.count(1_800_000_000_000_000, 137)


def clock():
    """The time as a port would show it, but it goes by readings, and so on every machine alike."""
    return f"{next(_MICROSECONDS) / 1e6:.6f}"


def collected(seat):
    return Counter(card[0] for card in seat.hand).most_common(1)[0][0]


# fmt: off
LEAKS = {
    "every_hand": (HAND, lambda p: p.hands),
    "hands_as_numbers": (HAND, lambda p: [sum(1 << DECK.index(c) for c in h) for h in p.hands]),
    "checksum_of_hands": (HAND, lambda p: zlib.crc32(repr(p.hands).encode())),
    "suits_of_one_hand": (HAND, lambda p: sorted(card[1] for card in p.hands[-1])),
    "who_has_the_ace": (HAND, lambda p: [s.player for s in p.others if "AS" in s.hand]),
    "hands_to_the_dealer": (HAND, lambda p: p.own is p.state.seats[0] and p.hands),
    "hands_to_who_is_out": (HAND, lambda p: not p.own and p.hands),
    "hands_to_spoon_holders": (HAND, lambda p: p.own and p.own.spoon and p.hands),
    "hands_after_a_letter": (HAND, lambda p: any(s.letters for s in p.state.seats) and p.hands),
    "hands_at_seven": (HAND, lambda p: len(p.state.seats) == 7 and p.hands[4]),
    "hands_under_an_option": (HAND, lambda p: p.state.rules.discards == "stock" and p.hands),
    "rank_of_the_four": (HAND, lambda p: p.happened(SpoonTaken)
                         and sorted(h[0][0] for h in p.hands if alike(h) == 4)),
    "stock": (STOCK, lambda p: "".join(p.state.stock)),
    "bottom_of_the_stock": (STOCK, lambda p: p.state.stock[1:][-1:]),
    "stock_at_twelve": (STOCK, lambda p: len(p.state.seats) == 12 and p.state.stock),
    "next_card": (NEXT, lambda p: p.state.stock[:1]),
    "next_card_is_red": (NEXT, lambda p: [card[1] in "DH" for card in p.state.stock[:1]]),
    "next_card_helps": (NEXT, lambda p: p.own and p.state.stock[:1]
                        and p.state.stock[0][0] == collected(p.own)),
    "reshuffled_order": (ORDER, lambda p: p.order),
    "stock_after_a_reshuffle": (None, lambda p: Reshuffled in map(type, p.history)
                                and p.state.stock[:1]),
    "drawn_cards": (DRAWN, lambda p: [seat.drawn for seat in p.others]),
    "drew_event": (DRAWN, lambda p: p.cards_of(Drew)),
    "last_card_of_the_stock": (DRAWN, lambda p: p.happened(StockExhausted) and p.cards_of(Drew)),
    "own_queue": (OWN_QUEUE, lambda p: p.own and p.own.waiting[:1]),
    "deep_in_own_queue": (OWN_QUEUE, lambda p: p.own and p.own.waiting[3:]),
    "other_queues": (QUEUE, lambda p: [seat.waiting for seat in p.others]),
    "passed_event": (None, lambda p: p.cards_of(Passed)),
    "top_discard": (DISCARDS, lambda p: p.state.discard[-1:]),
    "discarded_event": (None, lambda p: p.cards_of(Discarded)),
    "someone_has_a_pair": (NEAR, lambda p: p.nearest() >= 2),
    "someone_has_three": (NEAR, lambda p: p.nearest() == 3),
    "someone_has_four": (NEAR, lambda p: p.nearest() == 4),
    "three_at_eleven": (NEAR, lambda p: len(p.state.seats) == 11 and p.nearest() == 3),
    "players_by_nearness": (NEAR, lambda p: p.by_nearness()),
    "keys_by_nearness": (NEAR, lambda p: dict.fromkeys(map(str, p.by_nearness()), 4)),
    "key_only_when_near": (NEAR, lambda p: {"hurry": True} if p.nearest() > 2 else {}),
    "true_for_one": (NEAR, lambda p: True if p.nearest() > 2 else 1),
    "kept_or_passed": (CHOICE, lambda p: p.kept),
    "spoon_holders": (TAKER, lambda p: [seat.spoon for seat in p.state.seats]),
    "taker_in_a_sentence": (TAKER, lambda p: p.happened(SpoonTaken) and f"{p.takers()[-1]} grabs!"),
    "takers_at_three": (TAKER, lambda p: len(p.others) == 2 and [s.spoon for s in p.others]),
    "takers_to_who_is_out": (TAKER, lambda p: not p.own and [s.spoon for s in p.others]),
    "second_taker": (TAKER, lambda p: p.takers()[1:2]),
    "beside_a_clock": (HAND, lambda p: {"at": clock(), "hands": p.hands}),
    "in_a_line_with_a_clock": (NEXT, lambda p: f"[{clock()}] next: {p.state.stock[:1]}"),
    "glued_to_a_token": (NEXT, lambda p: uuid.uuid4().hex + "".join(p.state.stock[:1])),
    "word_after_a_clock": (NEAR, lambda p: clock() + " hurry" * (p.nearest() > 2)),
    "packed_with_a_clock": (HAND, lambda p: packed([clock(), p.hands])),
    "hands_in_any_order": (HAND, lambda p: in_any_order([card for h in p.hands for card in h])),
    "takers_in_any_order": (TAKER, lambda p: in_any_order([[s.player, s.spoon] for s in p.others])),
    "under_a_random_key": (HAND, lambda p: {p.token: p.hands}),
}

HARMLESS = {
    "nothing": lambda p: None,
    "clock": lambda p: float(clock()),
    "clock_that_seldom_ticks": lambda p: next(p.counter) // 397,
    "clock_that_wraps": lambda p: f"0:{next(p.counter) // 53 % 3}",
    "counter": lambda p: next(p.counter),
    "games_played": lambda p: p.games,
    "every_other_game": lambda p: p.games % 2,
    "every_third_game": lambda p: p.games % 3 == 0,
    "views_in_this_game": lambda p: p.history.append(None) or len(p.history),
    "token_for_each_view": lambda p: str(uuid.uuid4()),
    "token_for_each_game": lambda p: {p.token: "table"},
    "coin": lambda p: random.random() < 0.5,
    "rare_ping": lambda p: {"ping": 1} if random.random() < 0.03 else {},
    "own_hand_in_any_order": lambda p: p.own and in_any_order(p.own.hand),
    "keys_in_any_order": lambda p: dict(in_any_order([("a", 1), ("b", 2), ("c", 3)])),
    "all_seen_so_far": lambda p: spoons.view_events(p.history, p.player),
    "screen_with_a_clock": lambda p: f"{clock()} | {p.own and p.own.hand} | {len(p.state.stock)}",
    "own_nearness": lambda p: p.own and alike(p.own.hand),
    "may_reshuffle": lambda p: spoons.can_reshuffle(p.state),
}
# fmt: on

if __name__ == "__main__":
    name = sys.argv[1]
    unoffered = {"features": [*wire.FEATURES, "leave"]} if "unoffered" in sys.argv[2:] else {}
    port = ViewingPort(LEAKS[name][1] if name in LEAKS else HARMLESS[name], unoffered)
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(codec.encode(port.handle(json.loads(line))) + b"\n")
        sys.stdout.buffer.flush()

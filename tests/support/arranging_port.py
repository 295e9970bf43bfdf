"""A port that offers `arrange`, and dies if the kit oversteps the terms of that feature."""

from random import Random

import msgspec
from msgspec.structs import replace

import spoons
from tests.support.eager_port import EagerPort
from tests.support.styled_port import RELEASED


def places_of(state):
    """The cards in each place that a deal or a reshuffle can fill."""
    seats = [[*seat["hand"]] for seat in state["seats"]]
    drawn = [[seat["drawn"]] if seat["drawn"] else [] for seat in state["seats"]]
    return [[*state["stock"]], *drawn, *seats]


def cards_in(places):
    return sorted(card for place in places for card in place)


class ArrangingPort(EagerPort):
    """Its shuffles follow from its `luck`. `misplace` changes the state that it is to take."""

    def __init__(
        self,
        *faults,
        features=RELEASED,
        deals="asked",
        luck=0,
        misplace=lambda wanted, own: wanted,
        show=spoons.view,
        **style,
    ):
        super().__init__(*faults, features=(*features, "arrange"), deals=deals, **style)
        self.shuffler, self.misplace, self.show = Random(luck), misplace, show
        self.shuffled = None

    def __call__(self, request):
        self.just_shuffled, self.shuffled = self.shuffled, None
        reply = super().__call__(request)
        self.shuffled = None if "error" in reply else self.shuffled
        return reply

    def shuffle(self, kind):
        self.shuffled = "deal" if "deal" in (kind, self.shuffled) else kind
        cards = spoons.DECK if kind == "deal" else self.state.discard
        order = self.order(kind, cards)
        return self.step((self.engine.Deal if kind == "deal" else self.engine.Reshuffle)(order))

    def order(self, kind, cards):
        return self.shuffler.sample(cards, len(cards))

    def view(self, request):
        assert self.state.phase == "play"
        return {"view": self.show(self.state, request["player"])}

    def arrange(self, request):
        own, wanted = msgspec.json.decode(msgspec.json.encode(self.state)), request["state"]
        assert self.just_shuffled, "only the next request after a shuffle may be arrange"
        assert own["phase"] == wanted["phase"] == "play"
        assert [*map(len, places_of(own))] == [*map(len, places_of(wanted))]
        moved = slice(None if self.just_shuffled == "deal" else 2)
        assert cards_in(places_of(own)[moved]) == cards_in(places_of(wanted)[moved])
        if self.just_shuffled == "reshuffle":
            assert [*map(sorted, places_of(own)[2:])] == [*map(sorted, places_of(wanted)[2:])]
        taken = msgspec.convert(self.misplace(wanted, own), self.engine.state.Table)
        self.state = replace(self.state, **msgspec.structs.asdict(taken))
        return {"state": self.shown()}

"""Ports in this process, on any copy of the engine, in the styles that real programs have."""

import importlib
import sys
import tempfile
from functools import cache
from pathlib import Path
from random import Random

import msgspec

import spoons
from tests.support.faults import FAULTS, planted

RELEASED = ("errors", "events", "legal")


@cache
def faulty_engine(*names):
    """A second `spoons` package beside the real one, with these planted faults."""

    def loaded():
        return [name for name in sys.modules if name.partition(".")[0] == "spoons"]

    with tempfile.TemporaryDirectory() as folder:
        planted(FAULTS[names[0]], Path(folder))
        for fault in (FAULTS[name] for name in names[1:]):
            source = Path(folder, "spoons", f"{fault.module}.py")
            text = source.read_text(encoding="utf-8")
            assert fault.right in text
            source.write_text(text.replace(fault.right, fault.wrong), encoding="utf-8")
        real = {name: sys.modules.pop(name) for name in loaded()}
        sys.path.insert(0, folder)
        try:
            return importlib.import_module("spoons")
        finally:
            sys.path.remove(folder)
            for name in loaded():
                del sys.modules[name]
            sys.modules.update(real)


class StyledPort:
    """It dies of any request that its hello does not allow.

    `deals` is None, "asked" or "unasked". With it the port shuffles for itself, and `reshuffles` is
    "asked", "in_draw", "before", "after" or "any". `house` is rules that it plays without saying.
    """

    def __init__(
        self,
        *faults,
        features=RELEASED,
        deals=None,
        reshuffles="asked",
        house=None,
        tamper=lambda request, reply: reply,
        seed=lambda: 0,
        **hello,
    ):
        self.engine = faulty_engine(*faults) if faults else spoons
        self.hello = {"protocol": 1, "features": [*features, *["shuffles"] * bool(deals)], **hello}
        self.deals, self.reshuffles, self.house = deals, reshuffles, house or {}
        self.tamper, self.random, self.seed = tamper, Random(0), seed
        self.state, self.prompted = None, False

    def __call__(self, request):
        reply = self.hello if request["op"] == "hello" else getattr(self, request["op"])(request)
        return self.tamper(request, {"id": request["id"], **msgspec.to_builtins(reply)})

    def avoids(self, situation):
        return situation in self.hello.get("avoid", ())

    def holders(self):
        seats = self.state.seats if self.state else ()
        if any(seat.spoon for seat in seats):
            return []
        return [s.player for s in seats if s.hand and len({card[0] for card in s.hand}) == 1]

    def new(self, request):
        rules, supports = request["rules"], self.hello.get("supports", {})
        assert {*rules} == {"players", "word", "false_grab", "next_dealer", *supports}
        assert all(rules[field] in values for field, values in supports.items())
        assert not (self.avoids("slow_grabs") and self.holders())
        try:
            self.state = self.engine.new_game(self.engine.Rules(**rules | self.house))
        except self.engine.BadRules:
            assert not self.avoids("refusals")
            return {"error": "bad_rules"}
        if seed := self.seed():
            self.random.seed(seed)
        if self.deals == "unasked":
            self.shuffle("deal")
        return {"state": self.state}

    def legal(self, request):
        assert "legal" in self.hello["features"]
        assert not (self.avoids("slow_grabs") and self.holders())
        return {"moves": self.engine.legal_moves(self.state, request["player"])}

    def view(self, request):
        assert "view" in self.hello["features"]
        return {"view": self.engine.view(self.state, request["player"])}

    def act(self, request):
        action, before = request["action"], self.state
        prompt = self.check(action)
        try:
            events = self.play(action, prompt)
        except self.engine.IllegalAction as refusal:
            events, code = None, refusal.code
        self.prompted = prompt and not events
        if not events:
            assert prompt or not self.avoids("refusals")
            assert not (code == "too_early" and self.avoids("false_grabs"))
            self.state = before
            return {"error": code, "state": before}
        assert not (self.avoids("false_grabs") and isinstance(events[0], self.engine.FalseGrab))
        return {"state": self.state, "events": events}

    def check(self, action):
        """Hold the kit to the hello, and say whether this draw asks for a reshuffle."""
        kind, state, seats = action["type"], self.state, self.state.seats
        by_dealer = action == {"type": "draw", "player": seats[0].player}
        assert kind != "leave" or "leave" in self.hello["features"]
        if self.avoids("queues") and by_dealer:
            assert not any(seat.drawn or seat.waiting for seat in seats)
        if self.avoids("stealth") and kind in ("draw", "pass", "reshuffle"):
            assert not any(seat.spoon for seat in seats)
        if self.avoids("slow_grabs") and self.holders():
            assert kind == "grab" and action["player"] in self.holders()  # noqa: PT018
        if self.deals and kind in ("deal", "reshuffle"):
            assert action == {"type": kind}
            assert state.phase == "deal" if kind == "deal" else self.prompted
        can = self.engine.can_reshuffle(state)
        return bool(self.deals and by_dealer and not seats[0].drawn and can)

    def play(self, action, prompt):
        if self.deals and action["type"] in ("deal", "reshuffle"):
            return self.shuffle(action["type"])
        engine, style = self.engine, self.reshuffles
        if style == "any":
            style = self.random.choice(("asked", "in_draw", "before", "after"))
        early = (style == "in_draw" and prompt) or style == "before"
        events = self.shuffle("reshuffle") if early and engine.can_reshuffle(self.state) else ()
        events += self.step(msgspec.convert(action, engine.Action | engine.Leave))
        if style == "after" and engine.can_reshuffle(self.state):
            events += self.shuffle("reshuffle")
        if self.deals == "unasked" and self.state.phase == "deal":
            events += self.shuffle("deal")
        return events

    def shuffle(self, kind):
        cards = spoons.DECK if kind == "deal" else self.state.discard
        order = self.random.sample(cards, len(cards))
        return self.step((self.engine.Deal if kind == "deal" else self.engine.Reshuffle)(order))

    def step(self, action):
        step = self.engine.step(self.state, action)
        self.state = step.state
        return step.events

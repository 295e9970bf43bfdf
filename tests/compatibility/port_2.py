"""A port written for release 2, which dies of anything that it did not ask for. Never edit it.

Its arguments are its `hello`, as JSON, and the names of any faults that it is to have.
"""

import json
import random
import sys

import spoons

HELLO, FAULTS = json.loads(sys.argv[1]), sys.argv[2:]
FEATURES, SUPPORTS = HELLO.get("features", []), HELLO.get("supports", {})
AVOID = HELLO.get("avoid", [])
FIELDS = {"players", "word", "false_grab", "next_dealer", *SUPPORTS}
ACTIONS = {"draw": spoons.Draw, "pass": spoons.Pass, "grab": spoons.Grab, "leave": spoons.Leave}
EVENTS = {
    spoons.Dealt: ("dealt", "dealer"),
    spoons.Drew: ("drew", "player", "card"),
    spoons.StockExhausted: ("stock_exhausted",),
    spoons.Passed: ("passed", "player", "to", "card"),
    spoons.Discarded: ("discarded", "player", "card"),
    spoons.Reshuffled: ("reshuffled", "count"),
    spoons.SpoonTaken: ("spoon_taken", "player"),
    spoons.FalseGrab: ("false_grab", "player"),
    spoons.LetterGiven: ("letter_given", "player", "letter"),
    spoons.Eliminated: ("eliminated", "player"),
    spoons.SpoonRemoved: ("spoon_removed", "remaining"),
    spoons.GameWon: ("game_won", "player"),
    spoons.Draw: ("draw", "player"),
    spoons.Pass: ("pass", "player", "card"),
    spoons.Grab: ("grab", "player"),
}
chance = random.Random(2)


def insist(asked_for, what):
    if not asked_for:
        sys.exit(f"not asked for: {what}")


def fields(value, *names):
    return {name: getattr(value, name) for name in names}


def tagged(value):
    kind, *names = EVENTS[type(value)]
    written = {"type": kind, **fields(value, *names)}
    if kind == "letter_given" and "letter" in FAULTS:
        written["letter"] += "?"
    if kind == "spoon_removed" and "remaining" in FAULTS:
        written["remaining"] += 1
    return written


class Port:
    def shown(self):
        names = "player", "letters", "hand", "drawn", "waiting", "spoon"
        seats = [fields(seat, *names) for seat in self.state.seats]
        return fields(self.state, "phase", "spoons", "out", "stock", "discard") | {"seats": seats}

    def take(self, action):
        step = spoons.step(self.state, action)
        self.state = step.state
        self.events += step.events

    def shuffle(self):
        if self.state.phase == "deal":
            return spoons.Deal(chance.sample(spoons.DECK, 52))
        return spoons.Reshuffle(chance.sample(self.state.discard, len(self.state.discard)))

    def shuffle_unasked(self):
        due = self.state.phase == "deal" or spoons.can_reshuffle(self.state)
        if due and "shuffles" in FEATURES and HELLO.get("name") == "eager":
            self.take(self.shuffle())

    def on_hello(self, protocol):
        insist(protocol == 1, protocol)
        return {"protocol": 1, "name": "asked", **HELLO}

    def on_new(self, rules):
        insist({*rules} == FIELDS, rules)
        insist(all(rules[field] in values for field, values in SUPPORTS.items()), rules)
        try:
            self.state, self.events = spoons.new_game(spoons.Rules(**rules)), []
        except spoons.BadRules:
            insist("refusals" not in AVOID, rules)
            return {"error": "bad_rules"}
        self.shuffle_unasked()
        return {"state": self.shown()}

    def read(self, type, **rest):
        insist(type != "leave" or "leave" in FEATURES, type)
        if type in ACTIONS:
            return ACTIONS[type](**rest)
        insist(bool(rest) != ("shuffles" in FEATURES), rest)
        if not rest:
            return self.shuffle()
        return spoons.Deal(**rest) if type == "deal" else spoons.Reshuffle(**rest)

    def on_act(self, action):
        before, move, self.events = self.state, self.read(**action), []
        try:
            self.take(move)
        except spoons.IllegalAction as refusal:
            excepted = "shuffles" in FEATURES and refusal.code == "stock_empty"
            insist("refusals" not in AVOID or excepted, action)
            insist("false_grabs" not in AVOID or refusal.code != "too_early", action)
            code = "no" if refusal.code in FAULTS else refusal.code
            return {"error": code, "state": self.shown()}
        self.insist_on_being_spared(before, move)
        self.shuffle_unasked()
        return {"state": self.shown(), "events": [*map(tagged, self.events)]}

    def insist_on_being_spared(self, before, move):
        seats = before.seats
        racing = any(seat.spoon for seat in seats)
        fours = [seat.player for seat in seats if spoons.four_of_a_kind(seat.hand)]
        if "false_grabs" in AVOID:
            insist(not any(isinstance(event, spoons.FalseGrab) for event in self.events), move)
        if "queues" in AVOID and move == spoons.Draw(seats[0].player):
            insist(not any(seat.drawn or seat.waiting for seat in seats), move)
        if "stealth" in AVOID and racing:
            insist(isinstance(move, spoons.Grab | spoons.Leave), move)
        if "slow_grabs" in AVOID and fours and not racing:
            insist(isinstance(move, spoons.Grab) and move.player in fours, move)

    def on_legal(self, player):
        return {"moves": [*map(tagged, spoons.legal_moves(self.state, player))]}

    def on_view(self, player):
        seen = spoons.view(self.state, player)
        shown = fields(seen, "hand", "drawn", "stock_size", "spoons_on_table")
        if "secret_grabs" in AVOID:
            shown["holders"] = [seat.player for seat in self.state.seats if seat.spoon]
        if "leak" in FAULTS:
            shown["hands"] = [seat.hand for seat in self.state.seats]
        return {"view": shown}


port = Port()
for line in sys.stdin.buffer:
    request = json.loads(line)
    number, op = request.pop("id"), request.pop("op")
    insist(op in ("hello", "new", "act") or op in FEATURES, op)
    print(json.dumps({"id": number, **getattr(port, f"on_{op}")(**request)}), flush=True)

"""A port written for release 1, which dies of anything that release never sent. Never edit it."""

import json
import sys

DECK = sorted(rank + suit for rank in "A23456789TJQK" for suit in "CDHS")
REQUESTS = {"hello": ["protocol"], "new": ["rules"], "act": ["action"], "legal": ["player"]}
ACTIONS = {
    "deal": ["deck"],
    "reshuffle": ["order"],
    "draw": ["player"],
    "pass": ["player", "card"],
    "grab": ["player"],
}


class Refused(Exception):
    pass


def insist(known, what):
    if not known:
        sys.exit(f"not of release 1: {what}")


def refuse_if(condition, code):
    if condition:
        raise Refused(code)


def event(kind, **fields):
    return {"type": kind, **fields}


def bare_seat(player, letters):
    nothing = {"hand": [], "drawn": None, "waiting": [], "spoon": False}
    return {"player": player, "letters": letters, **nothing}


class Game:
    def __init__(self, rules):
        insist({*rules} == {"players", "word", "false_grab", "next_dealer"}, rules)
        insist(rules["false_grab"] in ("own_hand", "any_hand"), rules)
        insist(rules["next_dealer"] in ("left", "same"), rules)
        refuse_if(not (2 <= rules["players"] <= 12 and 1 <= len(rules["word"]) <= 32), "bad_rules")
        self.rules, self.phase, self.spoons = rules, "deal", rules["players"] - 1
        self.seats = [bare_seat(player, 0) for player in range(rules["players"])]
        self.out, self.stock, self.discard = [], [], []

    def state(self):
        return {key: value for key, value in vars(self).items() if key != "rules"}

    def act(self, action):
        kind = action["type"]
        insist(kind in ACTIONS and {*action} == {"type", *ACTIONS[kind]}, action)
        refuse_if(self.phase == "over", "game_over")
        refuse_if(kind == "deal" and self.phase == "play", "round_in_progress")
        refuse_if(kind != "deal" and self.phase == "deal", "not_dealt")
        first, *rest = (action[field] for field in ACTIONS[kind])
        if "player" in action:
            refuse_if(not 0 <= first < self.rules["players"], "unknown_player")
            refuse_if(first in self.out, "player_out")
            first = [seat["player"] for seat in self.seats].index(first)
        return getattr(self, f"on_{kind}")(first, *rest)

    def on_deal(self, deck):
        refuse_if(sorted(deck) != DECK, "bad_deck")
        count = len(self.seats)
        for position, seat in enumerate(self.seats):
            seat["hand"] = deck[(position - 1) % count : 4 * count : count]
        self.phase, self.stock = "play", deck[4 * count :]
        return [event("dealt", dealer=self.seats[0]["player"])]

    def on_reshuffle(self, order):
        refuse_if(self.stock, "stock_not_empty")
        refuse_if(not self.discard, "discard_empty")
        refuse_if(sorted(order) != sorted(self.discard), "bad_order")
        self.stock, self.discard = order, []
        return [event("reshuffled", count=len(order))]

    def source(self, position):
        return self.seats[position]["waiting"] if position else self.stock

    def on_draw(self, position):
        seat = self.seats[position]
        refuse_if(seat["drawn"], "already_looking")
        refuse_if(not self.source(position), "nothing_waiting" if position else "stock_empty")
        seat["drawn"] = self.source(position).pop(0)
        drew = event("drew", player=seat["player"], card=seat["drawn"])
        return [drew] if position or self.stock else [drew, event("stock_exhausted")]

    def on_pass(self, position, card):
        seat = self.seats[position]
        refuse_if(not seat["drawn"], "nothing_drawn")
        held = [*seat["hand"], seat["drawn"]]
        refuse_if(card not in held, "card_not_held")
        seat.update(hand=[each for each in held if each != card], drawn=None)
        if seat is self.seats[-1]:
            self.discard.append(card)
            return [event("discarded", player=seat["player"], card=card)]
        left = self.seats[position + 1]
        left["waiting"].append(card)
        return [event("passed", player=seat["player"], to=left["player"], card=card)]

    def on_grab(self, position):
        seat = self.seats[position]
        refuse_if(seat["spoon"], "already_has_spoon")
        counted = self.seats if self.rules["false_grab"] == "any_hand" else [seat]
        four = any(len({card[0] for card in each["hand"]}) == 1 for each in counted)
        if not four and not any(each["spoon"] for each in self.seats):
            return [event("false_grab", player=seat["player"]), *self.lose(seat)]
        seat["spoon"] = True
        slow = [each for each in self.seats if not each["spoon"]]
        taken = event("spoon_taken", player=seat["player"])
        return [taken, *self.lose(slow[0])] if len(slow) == 1 else [taken]

    def lose(self, loser):
        player, word, dealer = loser["player"], self.rules["word"], self.seats[0]["player"]
        events = [event("letter_given", player=player, letter=word[loser["letters"]])]
        loser["letters"] += 1
        seats = [
            bare_seat(s["player"], s["letters"]) for s in self.seats if s["letters"] < len(word)
        ]
        if len(seats) < len(self.seats):
            self.out.append(player)
            self.spoons -= 1
            events.append(event("eliminated", player=player))
            events.append(event("spoon_removed", remaining=self.spoons))
        if self.rules["next_dealer"] == "left" and seats[0]["player"] == dealer:
            seats.append(seats.pop(0))
        self.phase, self.seats, self.stock, self.discard = "deal", seats, [], []
        if len(seats) == 1:
            self.phase = "over"
            events.append(event("game_won", player=seats[0]["player"]))
        return events

    def legal(self, player):
        for position, seat in enumerate(self.seats):
            if seat["player"] == player and self.phase == "play":
                if seat["drawn"]:
                    held = [*seat["hand"], seat["drawn"]]
                    yield from (event("pass", player=player, card=card) for card in held)
                elif self.source(position):
                    yield event("draw", player=player)
                if not seat["spoon"]:
                    yield event("grab", player=player)


game = None
for line in sys.stdin.buffer:
    request = json.loads(line)
    op = request["op"]
    insist(op in REQUESTS and {*request} == {"id", "op", *REQUESTS[op]}, request)
    try:
        if op == "hello":
            insist(request["protocol"] == 1, request)
            reply = {"protocol": 1, "name": "strict", "features": ["errors", "events", "legal"]}
        elif op == "new":
            game = Game(request["rules"])
            reply = {"state": game.state()}
        elif op == "act":
            reply = {"events": game.act(request["action"]), "state": game.state()}
        else:
            reply = {"moves": [*game.legal(request["player"])]}
    except Refused as refusal:
        reply = {"error": str(refusal)} | ({"state": game.state()} if op == "act" else {})
    print(json.dumps({"id": request["id"], **reply}), flush=True)

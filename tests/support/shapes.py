"""The engine's own games, written in the many shapes that programs give their states."""

import json
from functools import cache
from itertools import islice
from random import Random

from spoons import DECK, Rules
from spoons.cards import RANKS, SUITS
from spoons_verify.play.players import play_game

RANK_WORDS = "Ace Two Three Four Five Six Seven Eight Nine Ten Jack Queen King".split()  # noqa: SIM905
FACES = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
SUIT_WORDS = ["Clubs", "Diamonds", "Hearts", "Spades"]
NAMES = ["ann", "Bo", "JD", "Dee", "eve", "Fay", "gus", "Hal"]

SPELLINGS = {
    "wire": lambda r, s: RANKS[r] + SUITS[s],
    "lower": lambda r, s: (FACES[r] + SUITS[s]).lower(),
    "signs": lambda r, s: FACES[r] + "♣♦♥♠"[s],
    "suit first": lambda r, s: f"{SUITS[s]}{r + 1}",
    "long": lambda r, s: f"{RANK_WORDS[r]} of {SUIT_WORDS[s]}",
    "initials": lambda r, s: f"{FACES[r]} of {SUITS[s]}".lower(),
    "picture": lambda r, s: f"img/{FACES[r]}_of_{SUIT_WORDS[s]}.png".lower(),
    "from zero": lambda r, s: f"{r} of {SUIT_WORDS[s]}",
    "spanish": lambda r, s: f"{r + 1} de {['bastos', 'oros', 'copas', 'espadas'][s]}",
    "object": lambda r, s: {"rank": FACES[r], "suit": SUIT_WORDS[s].lower()},
    "enums": lambda r, s: {"suit": SUIT_WORDS[s].upper(), "face": RANK_WORDS[r].upper()},
    "points": lambda r, s: {"value": min(r + 1, 10), "name": RANK_WORDS[r], "suit": SUITS[s]},
    "with id": lambda r, s: {"id": 4 * r + s, "suit": "♣♦♥♠"[s], "value": r + 2, "up": True},
    "with code": lambda r, s: {"code": RANKS[r] + SUITS[s], "image": f"{RANKS[r]}{SUITS[s]}.svg"},
    "nested": lambda r, s: {"rank": {"name": RANK_WORDS[r]}, "suit": {"name": SUIT_WORDS[s]}},
    "numeric": lambda r, s: {"Suit": s, "Rank": r + 1},
    "any keys": lambda r, s: {"a": s + 1, "b": r},
    "other words": lambda r, s: {"farbe": ["kreuz", "karo", "herz", "pik"][s], "wert": r + 2},
    "omitempty": lambda r, s: {key: n for key, n in (("rank", r), ("suit", s)) if n},
    "zero rank": lambda r, s: {"rank": r, "suit": SUIT_WORDS[s]},
    "only an id": lambda r, s: {"n": 13 * s + r, "seen": False},
    "pair": lambda r, s: [FACES[r], SUIT_WORDS[s]],
    "pair of numbers": lambda r, s: [s, r + 2],
    "number": lambda r, s: 13 * s + r,
    "number from one": lambda r, s: 4 * r + s + 1,
    "hundreds": lambda r, s: 100 * (s + 1) + r + 1,
    "rank number": lambda r, s: r,
    "rank name": lambda r, s: FACES[r],
    "rank object": lambda r, s: {"value": r + 1},
}
BY_NAME = ["wire", "lower", "signs", "long", "initials", "picture"]
FAULTS = ["lose", "double", "replace", "invent", "spoon"]


@cache
def game(seed):
    """The states of a short game, with the long middle of each round left out."""
    rng = Random(seed)
    rules = Rules(rng.randint(2, 7), rng.choice(["A", "A", "AB"]))
    rounds = [[]]
    for exchange in islice(play_game(rules, rng), 4000):
        rounds[-1].append(exchange.after)
        if exchange.after.phase != "play" and len(rounds[-1]) > 1:
            rounds.append([])
    step = rng.choice([1, 1, 2, 5])
    kept = [each[: 6 * step : step] + each[6 * step :][-7:] for each in rounds[:3]]
    return [state for each in kept for state in each]


class Program:
    """One way of printing a game, chosen at random."""

    def __init__(self, seed):
        rng = self.rng = Random(seed)
        self.states = game(seed % 40)
        pick = rng.choice
        self.spelling = pick([*SPELLINGS, *BY_NAME])
        self.hand = pick(["hand", "cards", "Hand", "myCards", "holding", "mano"])
        self.queue = pick(["waiting", "inbox", "pile", "incomingCards", "cola"])
        self.stock = pick(["stock", "deck", "draw_pile", "Deck", "mazo"])
        self.discard = pick(["discard", "trash", "discardPile", "used", "descarte"])
        self.drawn = pick([None, None, "drawn", "currentCard", "heldCard"])
        self.seating = pick(["list", "list", "by name", "columns", "numbered"])
        self.wrapper = pick([[], [], ["game"], ["data", "snapshot"], ["state"]])
        self.boxed = rng.random() < 0.25
        self.between = pick(["nothing", "empty", "new deck", "dealing", "leftovers", "old hands"])
        self.out = pick(["gone", "empty hand", "flagged"])
        self.spoons = pick([None, "game", "table", "list"])
        self.deck = pick(["list"] * 5 + ["cursor", "count"])
        named = self.spelling in BY_NAME
        self.more = pick([[]] * 4 + [list(DECK)] + [["joker"] * 2] * 2 * named)
        self.writer = pick([json.dumps, json.dumps, repr])
        self.prefix = pick(["", "", "12:00:01 ", "[INFO] state: "])
        extras = ["history", "last", "current", "scores", "holes", "chatter", "events", "all"]
        self.extras = {extra for extra in extras if rng.random() < 0.25}
        if self.deck == "count":
            self.stock, self.discard, self.more = "deck", "discards", []

    def __repr__(self):
        return repr({k: v for k, v in vars(self).items() if k not in ("states", "rng", "more")})

    def card(self, name):
        if name == "joker":
            return "Joker"
        if name == "stranger":
            return "15X" if self.spelling in BY_NAME else SPELLINGS[self.spelling](77, 1)
        return SPELLINGS[self.spelling](RANKS.index(name[0]), SUITS.index(name[1]))

    def pile(self, names, slots=0):
        cards = [self.card(name) for name in names]
        cards += [None] * (slots - len(cards)) * ("holes" in self.extras)
        return {"cards": cards} if self.boxed else cards

    def log(self, fault=None):
        """The text, and the line at which the fault was planted."""
        tables = list(self._tables())
        if self.between == "old hands" and not tables[-1]["play"]:
            tables.pop()  # At the end of a log it could as well be a reshuffle gone wrong.
        start = self._plant(fault, tables) if fault else None
        lines, planted, history = [], None, []
        for number, table in enumerate(tables):
            if "chatter" in self.extras and number % 7 == 0:
                lines.append("Ann {the dealer} holds ['7H', '2C']; it's [her] turn")
            if "events" in self.extras and number % 5 == 0:
                event = {"event": "pass", "card": self.card("7H"), "hand": self.pile(DECK[:4])}
                lines.append(json.dumps(event))
            history = [*history, *table["discard"][-1:]][-30:] if table["play"] else []
            record = self._record(table, number, history)
            for key in reversed(self.wrapper):
                record = {"at": number, key: record}
            lines.append(self.prefix + self.writer(record))
            planted = len(lines) if number == start else planted
        return "\n".join(lines) + "\n", planted

    def _tables(self):
        """Each state as plain piles, with what this program prints between rounds."""
        before, number = None, 0
        for state in self.states:
            seats = {
                seat.player: {
                    "hand": [*seat.hand],
                    "drawn": [seat.drawn] * bool(seat.drawn),
                    "queue": [*seat.waiting],
                    "spoon": seat.spoon,
                }
                for seat in state.seats
            }
            play = state.phase == "play"
            stock = [*state.stock, *self.more] if play else []
            table = {"seats": seats, "stock": stock, "discard": [*state.discard], "play": play}
            number += not play
            table |= {"spoons": state.spoons, "players": state.rules.players, "round": number}
            if play and before and not before["play"] and self.between == "dealing":
                yield from self._deal(table)
            if play or self.between == "empty":
                yield table
            elif self.between in ("new deck", "dealing"):
                yield table | {"stock": [*DECK, *self.more]}
            elif self.between == "leftovers" and before:
                yield table | {"stock": before["stock"], "discard": before["discard"]}
            elif self.between == "old hands" and before and state.phase == "deal":
                yield before | {"stock": [*DECK, *self.more], "play": False}
            before = table

    def _deal(self, table):
        dealt = [(p, seat["hand"][n]) for n in range(4) for p, seat in table["seats"].items()]
        for done in range(1, len(dealt), 3):
            seats = {
                player: seat | {"hand": [card for to, card in dealt[:done] if to == player]}
                for player, seat in table["seats"].items()
            }
            stock = [card for _, card in dealt[done:]] + table["stock"]
            yield table | {"seats": seats, "stock": stock, "play": False}

    def _plant(self, fault, tables):
        """Spoil one state of play, and perhaps the rest of its round."""
        rng = self.rng
        inside = range(1, len(tables))
        start = rng.choice([n for n in inside if _same_round(tables[n - 1], tables[n])])
        if fault == "spoon":
            racing = [n for n in inside if tables[n]["play"] and _holders(tables[n])]
            moves = [n for n in inside if _moved(tables[n - 1], tables[n])]
            start = rng.choice(racing or moves or [start])
        one, other = rng.sample(list(tables[start]["seats"]), 2)
        victim = rng.choice(tables[start]["seats"][one]["hand"])
        hand = tables[start]["seats"][other]["hand"]
        twin = next((card for card in hand if card[0] != victim[0]), None) or "stranger"
        if self.deck == "count" and fault in ("double", "replace"):
            return self._double_once(tables, start, one, twin)
        lasting = rng.random() < 0.7
        for number in range(start, len(tables) if lasting else start + 1):
            table = tables[number]
            if not table["play"] or (number > start and not _same_round(tables[number - 1], table)):
                break
            seats = {player: dict(seat) for player, seat in table["seats"].items()}
            table = tables[number] = table | {"seats": seats}
            if fault == "spoon":
                table["spoons"] += (
                    1 if self.spoons == "game" else -1
                )  # Unlike the other convention.
            for part in (table, *seats.values()) if fault in ("lose", "replace") else ():
                key = next((k for k in _PILES if victim in part.get(k, ())), None)
                if key and (victim not in self.more or key != "stock"):
                    part[key] = [card for card in part[key] if card != victim]
            if fault in ("double", "replace", "invent"):
                key, card = ("hand", "stranger") if fault == "invent" else ("queue", twin)
                seats[one][key] = [*seats[one][key], card]
        return start

    def _double_once(self, tables, start, player, twin):
        """Where most cards are only counted, one more of them in one state is all that shows."""
        table = tables[start]
        seat = table["seats"][player] | {"queue": [*table["seats"][player]["queue"], twin]}
        tables[start] = table | {"seats": table["seats"] | {player: seat}}
        return start

    def can_show(self, fault):
        if self.deck == "count" and self.spelling.startswith("rank") and fault != "lose":
            return False  # With no suits and most cards unseen, a second 7 is nothing odd.
        if fault == "invent" and self.deck == "count":
            return self.spelling in BY_NAME  # Nothing says which numbers the unseen cards have.
        if fault == "invent":
            return self.spelling in (*BY_NAME, "numeric", "number", "rank number", "with id")
        return fault != "spoon" or self.spoons is not None

    def _record(self, table, number, history):
        record = {"round": table["round"], "turn": number % len(table["seats"])}
        players = {player: self._player(player, seat) for player, seat in table["seats"].items()}
        if self.out != "gone":
            nothing = {"hand": [], "drawn": [], "queue": [], "spoon": False}
            everyone = range(table["players"])
            players = {p: players.get(p) or self._player(p, nothing, out=True) for p in everyone}
        if self.seating == "list":
            record["players"] = list(players.values())
        elif self.seating == "by name":
            record["players"] = {each["name"]: each for each in players.values()}
        elif self.seating == "numbered":
            record |= {f"player{player + 1}": each for player, each in players.items()}
        else:
            for key in next(iter(players.values())):
                record[key + "s" * (key == "hand")] = [each[key] for each in players.values()]
        record |= self._stock(table) | self._spoons(table)
        if "history" in self.extras:
            record["history"] = [{"by": 1, "card": self.card(card)} for card in history]
        if "last" in self.extras:
            record["lastCard"] = self.card(history[-1]) if history else None
        if "current" in self.extras:
            record["currentPlayer"] = players[list(table["seats"])[record["turn"]]]
        if "scores" in self.extras:
            record |= {"scores": [p % 3 for p in players], "order": list(table["seats"])}
        if "all" in self.extras:
            record["allCards"] = self.pile(DECK)
        return record

    def _player(self, player, seat, out=False):
        hand = seat["hand"] + seat["drawn"] * (not self.drawn)
        fields = {"name": NAMES[player], self.hand: self.pile(hand, 5)}
        fields[self.queue] = self.pile(seat["queue"])
        if self.drawn:
            fields[self.drawn] = self.card(seat["drawn"][0]) if seat["drawn"] else None
        if self.spoons:
            fields["hasSpoon"] = seat["spoon"]
        return fields | ({"eliminated": out} if self.out == "flagged" else {})

    def _stock(self, table):
        stock, discard = table["stock"], table["discard"]
        if self.deck == "count":
            return {"deckSize": len(stock), "discardCount": len(discard)}
        piles = {self.stock: self.pile(stock), self.discard: self.pile(discard)}
        if self.deck == "cursor":
            dealt = [card for card in DECK if card not in stock[: len(stock) - len(self.more)]]
            return piles | {self.stock: self.pile(dealt + stock), "top": len(dealt)}
        return piles

    def _spoons(self, table):
        left = table["spoons"] - _holders(table)
        return {
            None: {},
            "game": {"spoons": table["spoons"]},
            "table": {"spoonsLeft": left},
            "list": {"spoons": ["spoon"] * left},
        }[self.spoons]


_PILES = ("hand", "drawn", "queue", "stock", "discard")


def _holders(table):
    return sum(seat["spoon"] for seat in table["seats"].values())


def _same_round(before, table):
    return before["round"] == table["round"] and before["play"] and table["play"]


def _moved(before, table):
    """One move apart, so that the state cannot be taken for a new deal."""
    changed = [p for p, seat in table["seats"].items() if seat != before["seats"].get(p)]
    return _same_round(before, table) and len(changed) == 1

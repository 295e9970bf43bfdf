"""Made-up servers. Each has a code for cards and a wrapping for messages, and may leak."""

import base64
import json
import uuid
from collections import Counter
from functools import cache
from random import Random
from urllib.parse import urlencode

import spoons
from spoons import DECK, Discarded, Draw, Drew, Grab, Pass, Passed, Rules
from spoons.cards import RANKS
from spoons_verify.protocol.exchange import answer
from spoons_verify.recognition.names import PICTURES
from spoons_verify.server import due_shuffle

SUITS = {"C": "Clubs", "D": "Diamonds", "H": "Hearts", "S": "Spades"}
SIGNS = dict(zip("CDHS", "♣♦♥♠", strict=True))
GERMAN = dict(zip("CDHS", ("Kreuz", "Karo", "Herz", "Pik"), strict=True))
FACES = dict(zip(RANKS, ["Ace", *map(str, range(2, 11)), "Jack", "Queen", "King"], strict=True))
PICTURE_OF = {card: picture for picture, card in PICTURES.items()}
NAMES = ["Ann", "JD", "KC", "Bo", "AS", "Eve"]


@cache
def game(seed, players=3, rounds=3, turns=150):
    """Rounds of bots that collect a rank. They grab after so many turns."""
    random, steps = Random(seed), [answer(None, Rules(players, "SPOONS"))]
    for _ in range(rounds):
        steps.append(answer(steps[-1].after, due_shuffle(steps[-1].after, random)))
        for turn in range(10 * turns):
            state = steps[-1].after
            if state.phase != "play":
                break
            move = due_shuffle(state, random) or _move(state, random, lock_step=seed % 2)
            idle = next(seat.player for seat in state.seats if not seat.spoon)
            steps.append(answer(state, move if turn < turns else Grab(idle)))
    return steps


def _move(state, random, lock_step):
    moves = [m for seat in state.seats for m in spoons.legal_moves(state, seat.player)]
    moves = [move for move in moves if isinstance(move, Draw | Pass)]
    move = moves[-1] if lock_step else random.choice(moves)
    if isinstance(move, Draw):
        return move
    own = spoons.view(state, move.player)
    cards = random.sample([*own.hand, own.drawn], 5)
    ranks = Counter(card[0] for card in cards)
    return Pass(move.player, min(cards, key=lambda card: ranks[card[0]]))


def rank(card):
    return RANKS.index(card[0])


def suit(card):
    return "CDHS".index(card[1])


def short(card):
    return card[0].replace("T", "10")


def random_id(*seed):
    return str(uuid.UUID(int=Random(repr(seed)).getrandbits(128)))


def packed(value):
    return base64.b64encode(json.dumps(value).encode()).decode()


# fmt: off
CODES = {
    "wire": lambda c, deal: c,
    "lower case": lambda c, deal: c.lower(),
    "suit first": lambda c, deal: f"{c[1]}{rank(c) + 1}",
    "suit first, from 0": lambda c, deal: f"{c[1]}{rank(c)}",
    "signs": lambda c, deal: short(c) + SIGNS[c[1]],
    "colours": lambda c, deal: f"\x1b[3{suit(c)}m{short(c)}\x1b[1m{SIGNS[c[1]]}\x1b[0m",
    "entities": lambda c, deal: f"<b>{short(c)}</b><i>&#{ord(SIGNS[c[1]])};</i>",
    "chat emoji": lambda c, deal: f"**{short(c)}**:{SUITS[c[1]].lower()}:",
    "words": lambda c, deal: f"{FACES[c[0]]} of {SUITS[c[1]]}",
    "German": lambda c, deal: f"{GERMAN[c[1]]}{short(c)}",
    "German in two words": lambda c, deal: f"{GERMAN[c[1]]} {short(c)}",
    "pictures": lambda c, deal: PICTURE_OF[c],
    "images": lambda c, deal: f"/img/{FACES[c[0]].lower()}_of_{SUITS[c[1]].lower()}.png",
    "numbered images": lambda c, deal: f"cards/c{DECK.index(c) + 1}.svg",
    "objects": lambda c, deal: {"rank": short(c), "suit": SUITS[c[1]].lower()},
    "ranks from 0": lambda c, deal: {"suit": c[1], "value": rank(c)},
    "two numbers": lambda c, deal: {"r": rank(c) + 2, "s": suit(c)},
    "pairs": lambda c, deal: [suit(c), rank(c)],
    "0 to 51": lambda c, deal: 13 * suit(c) + rank(c),
    "1 to 52": lambda c, deal: 4 * rank(c) + suit(c) + 1,
    "hex": lambda c, deal: f"{16 * (suit(c) + 10) + rank(c) + 1:X}",
    "uuids": lambda c, deal: random_id(c),
    "uuids by round": lambda c, deal: random_id(c, deal),
    "numbers by round": lambda c, deal: Random(deal).sample(range(52), 52)[DECK.index(c)],
    "base64": lambda c, deal: packed(c),
}
# fmt: on


def as_text(value, between=" "):
    if isinstance(value, dict):
        return " ".join(f"{key}={as_text(part)}" for key, part in value.items())
    return between.join(map(as_text, value)) if isinstance(value, list) else str(value)


def as_xml(value, tag="message"):
    if isinstance(value, dict) and len(value) == 2 and tag == "item":
        return "<card " + " ".join(f'{key}="{part}"' for key, part in value.items()) + "/>"
    if isinstance(value, dict):
        return f"<{tag}>{''.join(as_xml(part, key) for key, part in value.items())}</{tag}>"
    inner = "".join(as_xml(part, "item") for part in value) if isinstance(value, list) else value
    return f"<{tag}>{inner}</{tag}>"


def as_html(message):
    def items(value):
        parts = value if isinstance(value, list) else [value]
        return "".join(f'<li class="big">{as_text(part)}</li>' for part in parts)

    return "".join(f'<ul id="{key}">{items(part)}</ul>' for key, part in message.items())


def in_columns(value):
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return {f"{key}s": [item[key] for item in value] for key in value[0]}
    return value


# fmt: off
WRAPPINGS = {
    "JSON": lambda m: m,
    "Socket.IO": lambda m: "42" + json.dumps([m["type"], m]),
    "event stream": lambda m: f"id: {m['seq']}\nevent: {m['type']}\ndata: {json.dumps(m)}\n\n",
    "arrays": lambda m: list(m.values()),
    "columns": lambda m: {key: in_columns(part) for key, part in m.items()},
    "printed": repr,
    "XML": as_xml,
    "HTML": as_html,
    "screen": lambda m: "\n".join(f"{k.title()}: {as_text(v, ', ')}" for k, v in m.items()),
    "query": lambda m: urlencode({key: as_text(part, ",") for key, part in m.items()}),
    "run together": lambda m: {key: as_text(part, "") for key, part in m.items()},
    "base64": packed,
}

LEAKS = {
    "a hand": lambda state, other, event, at: list(other.hand),
    "the next card": lambda state, other, event, at: list(state.stock[:1]),
    "the last card": lambda state, other, event, at: list(state.stock[-1:]),
    "the moved card": lambda state, other, event, at: [event.card] if _moves(event) else [],
    "a hand, at the start": lambda state, other, event, at: list(other.hand) if at == 1 else [],
    "a hand, once": lambda state, other, event, at: list(other.hand) if at == 20 else [],
    "a card, once": lambda state, other, event, at: [state.stock[0]] if at == 20 else [],
}
# fmt: on


def _moves(event):
    return isinstance(event, Drew | Passed | Discarded)


def talk(steps, code, wrap, leak=None, *, deltas=False):
    """Each step, with the messages that follow it as (reader, sent)."""
    deal = seq = 0
    for at, step in enumerate(steps):
        state, event, sent = step.after, step.events and step.events[0], []
        deal += isinstance(step.request, spoons.Deal)
        for position, seat in enumerate(state.seats) if state.phase == "play" else ():
            seq += 1
            other = state.seats[(position + 1) % len(state.seats)]
            message = {"type": type(event).__name__.lower(), "seq": seq, "round": deal}
            message |= {"you": seat.player, "versus": NAMES[other.player], "left": len(state.stock)}
            if not deltas or isinstance(step.request, spoons.Deal):
                message["mine"] = [code(card, deal) for card in seat.hand]
                message["queues"] = [len(each.waiting) for each in state.seats]
            if not deltas and seat.drawn:
                message["looking"] = code(seat.drawn, deal)
            if deltas and _moves(event) and event.player == seat.player:
                message["moved"] = code(event.card, deal)
            if leak and (cards := leak(state, other, event, at)):
                message["extra"] = [code(card, deal) for card in cards]
            sent.append((seat.player, wrap(message)))
        yield step, sent


class Scene:
    """What one reader might be told after a step. With `leak`, it has the next player's hand."""

    def __init__(self, step, position, seq, deal, leak):
        self.state, self.event, self.seq, self.deal = step.after, step.events[0], seq, deal
        self.own, self.random = self.state.seats[position], Random(seq)
        self.other = self.state.seats[(position + 1) % len(self.state.seats)]
        self.cards = [card for card in (*self.own.hand, self.own.drawn) if card]
        self.peek, self.leak = list(self.other.hand) if leak else [], leak
        self.kind, self.left = type(self.event).__name__.lower(), len(self.state.stock)
        self.card = self.event.card if _moves(self.event) else None
        self.mine = bool(self.card) and self.event.player == self.own.player
        self.clock = 1_700_000_000 + seq // 5


def number(card):
    return DECK.index(card)


def numbers(cards):
    return [number(card) for card in cards]


def raw_events(s):
    if s.kind == "dealt":
        return {"type": "dealt", "cards": numbers(s.cards)}
    shown = {"card": number(s.card)} if s.card and (s.mine or s.leak) else {}
    return {"type": s.kind, "player": getattr(s.event, "player", 0), "at": s.clock, **shown}


def one_value(wrap):
    def server(s):
        if s.kind == "dealt":
            return wrap("hand", numbers(s.cards))
        if s.mine:
            return wrap("card", number(s.card))
        if s.leak and s.left:
            return wrap("next", number(s.state.stock[0]))
        return wrap("stock", s.left)

    return server


def flat_fields(s):
    if s.kind == "dealt":
        return {"hand": [{"rank": rank(card), "suit": suit(card)} for card in s.cards]}
    shown = {"rank": rank(s.card), "suit": suit(s.card)} if s.card and (s.mine or s.leak) else {}
    return {"op": s.kind, "seat": getattr(s.event, "player", 0), **shown, "left": s.left}


def every_seat(s):
    def hand(seat):
        return numbers(seat.hand) if s.leak or seat is s.own else [-1] * 4

    return {"seats": [{"id": seat.player, "hand": hand(seat)} for seat in s.state.seats]}


def commentary(s):
    if s.kind == "dealt":
        return f"Dealt to you: {' '.join(s.cards)}. KC deals, AS sits out. 5s to go!"
    who = "You" if s.mine else NAMES[getattr(s.event, "player", 0) % len(NAMES)]
    return f"{who} {s.kind} {s.card if s.card and (s.mine or s.leak) else 'a card'} ({s.left} left)"


def boxes(s):
    def row(cards):
        return "".join(f"│{short(card):>2} {SIGNS[card[1]]}│" for card in cards)

    return f"\x1b[2J┌────┐\nYours {row(s.cards)}\nAnn (S) {s.left} {row(s.peek)}\n"


def elements(s):
    def row(cards):
        return "".join(
            f'<div class="card {SUITS[c[1]].lower()}"><span>{short(c)}</span></div>' for c in cards
        )

    return f'<h2>Round {s.deal}</h2><a href="/q">{row(s.cards)}</a><p hidden>{row(s.peek)}</p>'


def with_noise(s):
    noise = {"ping": s.random.randrange(60), "id": random_id(s.seq), "at": s.clock}
    scores = [(7 * seat.player + 3 * s.deal) % 40 for seat in s.state.seats]
    return {"h": sorted(numbers(s.cards)), "x": numbers(s.peek), "scores": scores, **noise}


def with_tokens(s):
    nonce = base64.urlsafe_b64encode(s.random.randbytes(15)).decode()
    cards = {"hand": [c.lower() for c in s.cards], "x": [c.lower() for c in s.peek]}
    return cards | {"nonce": nonce, "wait": f"{s.random.randrange(2, 10)}s", "host": "jd"}


# fmt: off
SERVERS = {
    "raw events": raw_events,
    "one value in a frame": one_value(lambda kind, data: "42" + json.dumps([kind, data])),
    "one value in an envelope": one_value(lambda kind, data: {"type": kind, "data": data}),
    "one value in an event": one_value(lambda kind, data: f"event: {kind}\ndata: {data}\n\n"),
    "one value in a line": one_value(lambda kind, data: f"{kind.upper()} {as_text(data)}"),
    "flat fields": flat_fields,
    "every seat": every_seat,
    "commentary": commentary,
    "boxes": boxes,
    "elements": elements,
    "numbers among noise": with_noise,
    "names among noise": with_tokens,
    "cards as keys": lambda s: {"own": dict.fromkeys(s.cards, True), "x": dict.fromkeys(s.peek, 1)},
    "numbers as keys": lambda s: {key: {str(number(card)): True for card in cards}
                                  for key, cards in (("own", s.cards), ("x", s.peek))},
    "one list": lambda s: [s.seq, s.own.player, s.left, *numbers([*s.own.hand, *s.peek])],
    "two lists": lambda s: {"ranks": [rank(card) for card in s.cards + s.peek],
                            "suits": [suit(card) for card in s.cards + s.peek]},
    "ids beside names": lambda s: {"own": [{"id": number(card), "face": card} for card in s.cards],
                                   "x": [{"id": number(card)} for card in s.peek], "n": s.left},
    "a room named after a card": lambda s: {"room": "Queen of Hearts", "own": s.cards, "x": s.peek,
                                            "icon": "king_of_spades.png", "seat": "3D"},
    "a legend": lambda s: {"sprites": list(DECK), "own": s.cards, "x": s.peek},
    "to the wrong reader": lambda s: numbers(s.peek if s.leak and s.seq == 10 else s.cards),
}
# fmt: on


def serve(steps, server, *, leak):
    deal = seq = 0
    for step in steps:
        deal, sent = deal + isinstance(step.request, spoons.Deal), []
        for position, seat in enumerate(step.after.seats) if step.after.phase == "play" else ():
            seq += 1
            sent.append((seat.player, server(Scene(step, position, seq, deal, leak))))
        yield step, sent

"""Games and states in plain words."""

from collections.abc import Sequence

import spoons
from spoons import Deal, Draw, Event, Grab, Leave, LetterGiven, Pass, Reshuffle, Reshuffled
from spoons.rules import Proposal
from spoons.state import DEALER, Table
from spoons_verify.protocol.exchange import Ask, Exchange, Request
from spoons_verify.protocol.options import OPTIONS, additions_in
from spoons_verify.text import counted, show

_MOST_MOVES = 120


def narrate_game(game: Sequence[Exchange], last: str | None = None) -> list[str]:
    """Numbered moves, with the hands that are dealt. Of a very long game, the start and the end.

    `last` is other words for the last move.
    """
    told = [*map(narrate, game[:-1]), last] if last else map(narrate, game)
    moves = [f"{n:3}. {words}{_hands(game[n])}" for n, words in enumerate(told)]
    if len(moves) > _MOST_MOVES:
        moves[5:-40] = [f"     … {len(moves) - 45:,} more"]
    return moves


def _hands(exchange: Exchange) -> str:
    if not (isinstance(exchange.request, Deal) and exchange.after and exchange.events):
        return ""
    return ",".join(f" {_cards(s.hand)} to player {s.player}" for s in exchange.after.seats)


def narrate(exchange: Exchange) -> str:
    """A request, and what the rules say comes of it."""
    if exchange.error:
        return f"{attempt(exchange.request)}: refused with {exchange.error}"
    if not exchange.events:
        return attempt(exchange.request)
    told = [*map(narrate_event, exchange.events)]
    reshuffled = isinstance(exchange.events[0], Reshuffled)
    if isinstance(exchange.request, Leave):
        told[reshuffled] = f"player {exchange.request.player} leaves"
    if reshuffled and told[1:] and exchange.before:
        dealer = f"player {exchange.before.seats[DEALER].player} "
        told[:2] = [f"{dealer}reshuffles, then {told[1].removeprefix(dealer)}"]
    return "; ".join(told)


def required(exchange: Exchange) -> str:
    """A step that a program got wrong, in words that cannot be taken for what the program did."""
    if exchange.error:
        return f"{attempt(exchange.request)}: must be refused with {exchange.error}"
    return f"by the rules, {narrate(exchange)}" if exchange.events else narrate(exchange)


def attempt(request: Request) -> str:
    match request:
        case Proposal():
            return f"new game: {narrate_rules(request)}"
        case Ask(player):
            return f"player {player} asks for the legal moves"
        case Deal(deck):
            return f"the dealer tries to deal {counted(len(deck), 'card')}"
        case Reshuffle(order):
            return f"the dealer tries to reshuffle, in the order: {_cards(order)}"
        case Pass(player, card):
            return f"player {player} tries to pass {card}"
        case Draw(player) | Grab(player) | Leave(player):
            return f"player {player} tries to {request.__struct_config__.tag}"


def narrate_rules(rules: Proposal) -> str:
    told = (o.name for o in OPTIONS.values() if not o.added or o.name in additions_in(rules))
    options = ", ".join(f"{name} {getattr(rules, name)}" for name in told)
    return f"{counted(rules.players, 'player')}, word {show(rules.word, 80)}, {options}"


_SENTENCES: dict[type, str] = {
    spoons.Dealt: "player {0.dealer} deals",
    spoons.Drew: "player {0.player} draws {0.card}",
    spoons.StockExhausted: "the stock is empty",
    spoons.Passed: "player {0.player} passes {0.card} to player {0.to}",
    spoons.Discarded: "player {0.player} discards {0.card}",
    spoons.Reshuffled: "the discards are reshuffled into a stock of {0.count}",
    spoons.SpoonTaken: "player {0.player} takes a spoon",
    spoons.FalseGrab: "player {0.player} grabs falsely",
    spoons.LetterGiven: "player {0.player} gets the letter {letter}",
    spoons.Eliminated: "player {0.player} is out",
    spoons.SpoonRemoved: "a spoon goes, leaving {0.remaining}",
    spoons.GameWon: "player {0.player} wins",
}


def narrate_event(event: Event) -> str:
    letter = show(event.letter) if isinstance(event, LetterGiven) else ""
    return _SENTENCES[type(event)].format(event, letter=letter)


def _cards(cards: Sequence[object]) -> str:
    more = f" … {cards[-1]} ({len(cards)} cards)" if len(cards) > 8 else ""
    return " ".join(map(str, cards[: 6 if more else 8])) + more or "none"


def describe_state(state: Table) -> list[str]:
    """A state, a line for each seat."""
    out = ", ".join(map(str, state.out)) or "nobody"
    lines = [f"phase {state.phase}; spoons in the game: {state.spoons}; out: {out}"]
    for position, seat in enumerate(state.seats):
        facts = [f"letters {seat.letters}"]
        facts += [f"hand {_cards(seat.hand)}"] if seat.hand else []
        facts += [f"looking at {seat.drawn}"] if seat.drawn else []
        facts += [f"waiting {_cards(seat.waiting)}"] if seat.waiting else []
        facts += ["has a spoon"] if seat.spoon else []
        lines.append(f"player {seat.player}{'' if position else ' (dealer)'}: {'; '.join(facts)}")
    if state.stock or state.discard:
        lines.append(f"stock: {_cards(state.stock)}; discards: {_cards(state.discard)}")
    return lines

"""Which rules an exchange puts to the test."""

from spoons import (
    Deal,
    Draw,
    Eliminated,
    FalseGrab,
    GameWon,
    Grab,
    Leave,
    LetterGiven,
    Pass,
    Reshuffle,
    Seat,
    State,
    StockExhausted,
    four_of_a_kind,
)
from spoons.refusals import GROUNDS
from spoons.rules import PLAYER_COUNTS, Proposal
from spoons_verify.claims.refusals import grounds
from spoons_verify.protocol.exchange import Ask, Exchange

RULE_OF_REFUSAL: dict[str, str] = {code: rule for code, (rule, _) in GROUNDS.items()}


def rules_exercised(exchange: Exchange) -> list[str]:
    """The rules that a port must follow to answer rightly, the one most at stake first."""
    request, state = exchange.request, exchange.before
    if isinstance(request, Proposal):
        if exchange.error:
            return ["table.word" if request.players in PLAYER_COUNTS else "table.players"]
        rules = ["game.start", "table.players", "table.word", "table.seating", "spoons.count"]
        return rules + (["protocol.games"] if state else [])
    if isinstance(request, Ask) or state is None:
        return ["moves.legal"]
    if exchange.error:
        several = len(refusals_that_apply(exchange)) > 1
        return [RULE_OF_REFUSAL[exchange.error], "refusal.unchanged", *["refusal.order"] * several]
    if isinstance(request, Leave):
        return ["player.leave"]
    if isinstance(request, Deal):
        return ["deal.order", "deal.deck", "round.phases", "cards.hand", "cards.conserved"]
    if isinstance(request, Reshuffle):
        return ["reshuffle.order", "reshuffle.when", "cards.conserved"]
    seat = seat_of(state, request.player)
    if isinstance(request, Grab):
        return [
            *_grab_rules(exchange, state, seat),
            *_scoring_rules(exchange, state),
            "play.sequence",
        ]
    return _card_rules(exchange, state, seat) + ["grab.stealth"] * spoon_is_gone(state)


def refusals_that_apply(exchange: Exchange) -> list[str]:
    if exchange.before is None or isinstance(exchange.request, Proposal | Ask | Leave):
        return []
    return [code for code, applies in grounds(exchange.before, exchange.request) if applies]


def seat_of(state: State, player: int) -> Seat:
    return next(seat for seat in state.seats if seat.player == player)


def spoon_is_gone(state: State) -> bool:
    return any(seat.spoon for seat in state.seats)


def happened(exchange: Exchange, kind: type) -> bool:
    return kind in map(type, exchange.events or ())


def _card_rules(exchange: Exchange, state: State, seat: Seat) -> list[str]:
    if isinstance(exchange.request, Pass):
        return ["pass.discard" if seat is state.seats[-1] else "pass.left", "pass.choice"]
    rules = ["draw.stock" if seat is state.seats[0] else "draw.queue"]
    if isinstance(exchange.request, Draw) and len(seat.waiting) > 1:
        rules += ["queue.order", "play.no_turns"]
    return rules + ["stock.exhausted"] * happened(exchange, StockExhausted)


def _grab_rules(exchange: Exchange, state: State, seat: Seat) -> list[str]:
    if spoon_is_gone(state):
        return ["grab.follow"]
    if four_of_a_kind(seat.hand):
        return ["grab.first", *["grab.hand"] * bool(seat.drawn)]
    rules = ["grab.false"] if happened(exchange, FalseGrab) else []
    if any(four_of_a_kind(other.hand) for other in state.seats):
        rules.insert(0, f"grab.{state.rules.false_grab}")
    elif any(map(_nearly_in_hand, state.seats)):
        rules.insert(0, "grab.hand")
    return rules


def _nearly_in_hand(seat: Seat) -> bool:
    """Whether a drawn or waiting card would make four of a kind, if only it counted."""
    ranks = [card[0] for card in (*seat.hand, seat.drawn, *seat.waiting[:1]) if card]
    return max(map(ranks.count, ranks)) == len(seat.hand)


def _scoring_rules(exchange: Exchange, state: State) -> list[str]:
    if not happened(exchange, LetterGiven):
        return []
    rules = ["round.end", "letter.next", *["round.loser"] * (not happened(exchange, FalseGrab))]
    if happened(exchange, Eliminated):
        rules += ["player.out", "spoons.removal"]
    return [
        *rules,
        "game.win" if happened(exchange, GameWon) else f"dealer.{state.rules.next_dealer}",
    ]

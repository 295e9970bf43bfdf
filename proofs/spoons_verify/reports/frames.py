"""A game as the frames that the page steps through.

The page is given every state and sentence ready made, and so holds no copy of the rules.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from msgspec.structs import astuple

from spoons import Dealt, FalseGrab, Leave, LetterGiven, SpoonTaken, State, four_of_a_kind
from spoons.state import Table, spoons_on_table
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.narration import narrate, narrate_rules
from spoons_verify.reports.failure import Failure, Twin
from spoons_verify.reports.marks import marks
from spoons_verify.reports.verdict import RecordedMove
from spoons_verify.text import printable


class Film:
    """One game. A frame holds only those parts of the table that have changed."""

    def __init__(self) -> None:
        self._shown: codec.Json = {}
        self._round = 0
        self._first_spoon = ""

    def frame(self, move: RecordedMove) -> codec.Json:
        exchange = move.exchange
        if not exchange:
            return {"line": move.line, "say": printable(move.words or "")}
        self._follow(exchange)
        self._round = move.round or self._round
        frame: codec.Json = {"line": move.line, "say": printable(move.words or narrate(exchange))}
        frame |= {"actor": getattr(exchange.request, "player", None), **self._ending(exchange)}
        frame["set"] = self._changes(exchange.after) if exchange.after else None
        return {key: value for key, value in frame.items() if value is not None}

    def _follow(self, exchange: Exchange) -> None:
        if exchange.starts_game and exchange.after:
            self._round, self._first_spoon = int(exchange.after.phase == "play"), ""
        for event in exchange.events or ():
            if isinstance(event, Dealt):
                self._round, self._first_spoon = self._round + 1, ""
            if isinstance(event, SpoonTaken) and exchange.before:
                self._first_spoon = _first_spoon(exchange.before, event.player) or self._first_spoon

    def _changes(self, state: State) -> codec.Json:
        parts = parts_of(state) | {"round": self._round, "rules": narrate_rules(state.rules)}
        parts["word"] = [*map(printable, state.rules.word)]
        shown, self._shown = self._shown, parts
        return {key: value for key, value in parts.items() if shown.get(key) != value}

    def _ending(self, exchange: Exchange) -> codec.Json:
        """Who lost the round and why, which the cleared table no longer shows."""
        before, events = exchange.before, exchange.events
        if not before or not events or before.phase != "play":
            return {}
        if isinstance(exchange.request, Leave):
            left = f"player {exchange.request.player} left"
            return {"ending": f"Round {self._round} is void: {left}, and nobody gets a letter."}
        loser = next((event.player for event in events if isinstance(event, LetterGiven)), None)
        if loser is None:
            return {}
        why = f": no spoon was left for them.{self._first_spoon}"
        if FalseGrab in map(type, events):
            hand = next(seat.hand for seat in before.seats if seat.player == loser)
            why = f" by a false grab, with {' '.join(hand)} in hand and no spoon gone."
        return {"ending": f"Player {loser} loses round {self._round}{why}", "loser": loser}


def _first_spoon(before: State, taker: int) -> str:
    """The hand that made the round's first grab good. It may be passed on before the round ends."""
    fours = {s.player: " ".join(s.hand) for s in before.seats if four_of_a_kind(s.hand)}
    if not fours or any(seat.spoon for seat in before.seats):
        return ""
    if taker in fours:
        return f" Player {taker} held {fours[taker]} and took the first spoon."
    holder = min(fours)
    return f" Player {taker} took the first spoon, as player {holder} held {fours[holder]}."


def frames_of(failure: Failure) -> Iterator[codec.Json]:
    """The game that a failure carries, if any."""
    if failure.twin:
        yield from _twin_frames(failure, failure.twin)
        return
    film = Film()
    steps: Sequence[Exchange | None] = failure.game or (failure.move,)
    for exchange in steps:
        yield film.frame(RecordedMove(0, exchange, failure.line))


def _twin_frames(failure: Failure, twin: Twin) -> Iterator[codec.Json]:
    film = Film()
    one = other = None
    for first, second in zip_longest(failure.game, twin.game):
        one, other = first.after if first else one, second.after if second else other
        frame = film.frame(RecordedMove(0, first)) | {"viewer": twin.viewer}
        if one and other:
            say = narrate(second) if second else ""
            actor = getattr(second and second.request, "player", None)
            found = marks(one, other)
            frame["other"] = {"table": parts_of(other), "marks": found, "say": say, "actor": actor}
        yield frame


def parts_of(table: Table) -> codec.Json:
    """A state cut into pieces, of which a move changes only a few."""
    seats = {f"seat{position}": astuple(seat) for position, seat in enumerate(table.seats)}
    return {
        **seats,
        "seats": len(table.seats),
        "phase": table.phase,
        "spoons": table.spoons,
        "free": spoons_on_table(table),
        "out": table.out,
        "stock": table.stock,
        "discard": table.discard,
    }

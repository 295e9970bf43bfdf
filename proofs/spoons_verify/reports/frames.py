"""A game as the frames that the page steps through.

The page is given every state and sentence ready made, and so holds no copy of the rules.
"""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest

from msgspec.structs import astuple

from spoons import Dealt, FalseGrab, Leave, LetterGiven, State, four_of_a_kind
from spoons.state import Table, spoons_on_table
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.narration import narrate, narrate_rules, required
from spoons_verify.reports import prose
from spoons_verify.reports.failure import Failure, Twin
from spoons_verify.reports.marks import marks, name_of
from spoons_verify.reports.verdict import RecordedMove
from spoons_verify.text import command_line, printable, shorten, show


class Film:
    """One game. A frame holds only those parts of the table that have changed."""

    def __init__(self) -> None:
        self._state: State | None = None
        self._shown: codec.Json = {}
        self._round = 0
        self._last_ending: str | None = None

    def frame(self, move: RecordedMove) -> codec.Json:
        exchange = move.exchange
        frame: codec.Json = {"line": move.line}
        frame["say"] = printable(move.words or (narrate(exchange) if exchange else ""))
        if exchange:
            if exchange.starts_game and exchange.after:
                self._round = int(exchange.after.phase == "play")
            self._round += any(isinstance(event, Dealt) for event in exchange.events or ())
            self._round = move.round or self._round
            self._state = exchange.after
            frame |= {"actor": getattr(exchange.request, "player", None), **self._ending(exchange)}
        self._last_ending = frame.get("ending")
        parts = _parts(self._state) if self._state else {}
        parts["round"] = self._round
        frame["set"] = {key: value for key, value in parts.items() if self._shown.get(key) != value}
        self._shown = parts
        return {key: value for key, value in frame.items() if value is not None}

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
        hands = {seat.player: seat.hand for seat in before.seats}
        if FalseGrab in map(type, events):
            why = f" by a false grab, with {' '.join(hands[loser])} in hand and no spoon gone."
        else:
            why = ": no spoon was left for them." + "".join(
                f" Player {player} held {' '.join(hand)}."
                for player, hand in hands.items()
                if four_of_a_kind(hand)
            )
        return {"ending": f"Player {loser} loses round {self._round}{why}", "loser": loser}

    def failure(self, failure: Failure) -> codec.Json:
        """What is added to the last frame."""
        note: codec.Json = {"failure": _described(failure)}
        if step := failure.wrong_step:
            note["required"] = printable(required(step))
            if ending := self._last_ending:
                note["ending"] = f"By the rules, {ending[0].lower()}{ending[1:]}"
        if failure.state and not self._state:
            note |= {"set": _parts(failure.state), "caption": "The state that the file gives"}
        elif failure.state and self._state and (found := marks(self._state, failure.state)):
            note["other"] = {"table": _parts(failure.state), "marks": found}
        return note


def frames_of(failure: Failure) -> Iterator[codec.Json]:
    """The game that a failure carries, if any, and then the failure."""
    film = Film()
    if failure.twin:
        yield from _twin_frames(film, failure, failure.twin)
    else:
        yield from (film.frame(RecordedMove(0, exchange)) for exchange in failure.game)
    if not failure.game:
        yield film.frame(RecordedMove(0, failure.move, failure.line))
    yield film.failure(failure)


def _twin_frames(film: Film, failure: Failure, twin: Twin) -> Iterator[codec.Json]:
    one = other = None
    for first, second in zip_longest(failure.game, twin.game):
        one, other = first.after if first else one, second.after if second else other
        frame = film.frame(RecordedMove(0, first)) | {"viewer": twin.viewer}
        if one and other:
            say = narrate(second) if second else ""
            actor = getattr(second and second.request, "player", None)
            found = marks(one, other)
            frame["other"] = {"table": _parts(other), "marks": found, "say": say, "actor": actor}
        yield frame


def _parts(table: Table) -> codec.Json:
    """A state cut into pieces, of which a move changes only a few."""
    parts: codec.Json = {f"seat{n}": astuple(seat) for n, seat in enumerate(table.seats)}
    parts |= {
        "seats": len(table.seats),
        "phase": table.phase,
        "spoons": table.spoons,
        "free": spoons_on_table(table),
        "out": table.out,
        "stock": table.stock,
        "discard": table.discard,
    }
    if isinstance(table, State):
        parts |= {"word": [*map(printable, table.rules.word)], "rules": narrate_rules(table.rules)}
    return parts


def _described(failure: Failure) -> codec.Json:
    expected, actual = failure.shown(2000)
    return {
        "rule": failure.rule,
        "known": failure.known,
        "sentence": failure.sentence,
        "message": printable(message_by_player(failure)),
        "path": printable(failure.path),
        "expected": expected,
        "actual": actual,
        "views": failure.twin and [*map(_laid_out, failure.twin.views)],
        "hints": [*map(printable, prose.remarks(failure))],
        "stderr": "\n".join(map(printable, failure.stderr)),
        "rerun": command_line(failure.rerun),
    }


def message_by_player(failure: Failure) -> str:
    """A path counts seats from the dealer, but people know them by their players."""
    move = failure.game[-1] if failure.game else failure.move
    players = [seat.player for seat in move.after.seats] if move and move.after else []
    field = re.fullmatch(r"state\.seats\[(\d+)\]\.(?!player)(\w+)", failure.path)
    reseated = failure.state and [seat.player for seat in failure.state.seats] != players
    if not field or reseated or int(field[1]) >= len(players):
        return failure.message
    owner = f"player {players[int(field[1])]}'s"
    return failure.message.replace(failure.path, name_of(field[2], owner))


def _laid_out(view: object) -> str:
    """One line for each key at the top, which is enough to compare two views by eye."""
    if not isinstance(view, dict):
        return show(view, 4000)
    lines = (f"{json.dumps(key)}: {show(value, 1000)}" for key, value in view.items())
    return shorten("\n".join(lines), 8000)

"""Nearly every line of a full trace is a right draw or pass. This says so from the text alone."""

import msgspec
from msgspec import Struct

from spoons import Draw, Event, Pass, Seat, State
from spoons.state import Table
from spoons_verify.protocol.exchange import Exchange, answer
from spoons_verify.referee.compare import same_table


class _CardMove(Struct, gc=False, forbid_unknown_fields=True):
    action: Draw | Pass
    state: Table
    events: tuple[Event, ...]


_decode = msgspec.json.Decoder(_CardMove).decode
_KEYS_OF_A_LINE = len(_CardMove.__struct_fields__) + len(Table.__struct_fields__)
_KEYS_OF_A_SEAT = len(Seat.__struct_fields__)


def right_card_move(state: State, text: str) -> Exchange | None:
    """The step, if the line gives its state and events and no more. A no decides nothing."""
    try:
        move = _decode(text)
    except (ValueError, RecursionError):
        return None
    # The decoder drops a key that is unknown or repeated, but its colon is still in the text.
    keys = _KEYS_OF_A_LINE + _KEYS_OF_A_SEAT * len(move.state.seats)
    for tagged in (move.action, *move.events):
        keys += 1 + len(tagged.__struct_fields__)
    if keys != text.count(":"):
        return None
    step = answer(state, move.action)
    right = step.events == move.events and step.after and same_table(step.after, move.state)
    return step if right else None

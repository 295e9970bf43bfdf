"""Lists with a slot for each spoon, such as `[1, 1, 0]` or `["Ann", null, null]`.

No one state says which value means a spoon on the table. It is the one in every slot before a race.
"""

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.audit.guessing.keys import Column
from spoons_verify.audit.guessing.marks import EACH_TAKEN, Marks, Slot, is_blank


class Slots(Struct, frozen=True):
    at_rest: Slot
    by_player: bool
    """Whether there is a slot for each player instead, so that the list counts no spoons."""
    spare: bool
    """Whether the list keeps its length when players leave, so that some slots may be unused."""
    owners: bool
    """Whether a slot names its holder, so that two spoons in one hand show."""


def learn_slots(said: list[tuple[Marks, int]]) -> dict[Column, Slots]:
    """Each of the marks comes with the number of spoons that were due, or 0."""
    learnt = {}
    for column in {column for marks, _ in said for column in marks.slots}:
        rows = [(marks.slots[column], due) for marks, due in said if column in marks.slots]
        values = {each for row, _ in rows for each in row}
        lengths = {len(row) for row, _ in rows}
        # A list of ids or of seats is all alike too while it has one item, and that may be 0.
        least = 1 if lengths == {1} and any(map(is_blank, values)) else 2
        row, due = next(((r, n) for r, n in rows if len(r) >= least and len({*r}) == 1), ((), 0))
        if row and not (is_blank(row[0]) and 0 in lengths):
            spare = len(lengths) == 1 and any(0 < n < len(row) for _, n in rows)
            learnt[column] = Slots(row[0], len(row) > due, spare, len(values) > 2)
    return learnt


def with_slots(marks: Marks, learnt: dict[Column, Slots]) -> Marks:
    """The marks, with what each list of slots says as a count and as holders."""
    if not learnt:
        return marks
    spoons, holders = dict(marks.spoons), dict(marks.holders)
    for column in learnt.keys() & marks.slots.keys():
        slots, row = learnt[column], marks.slots[column]
        taken = [each for each in row if each != slots.at_rest]
        if is_blank(slots.at_rest) and not slots.by_player:
            holders.pop(column, None)
            spoons.pop(column, None)
            if not slots.spare:
                spoons[column] = len(row) - len(taken)
            held = len({*taken} if slots.owners else taken)
            holders[(*column[:-1], column[-1] + EACH_TAKEN)] = held
        elif column in spoons:
            # An emptied slot may be of a spoon that has left the game, so it names no holder.
            spoons[column] = len(taken) if is_blank(slots.at_rest) else len(row) - len(taken)
    return replace(marks, spoons=spoons, holders=holders)

"""Puts right the one fault that a reply is blamed for, so that the rest of it can be judged.

A fault is the blamed field with all that may follow from it: a wrong card is also missing somewhere
else, and a wrong count of spoons is also in the event that tells it.
"""

from contextlib import suppress
from copy import deepcopy
from difflib import SequenceMatcher
from typing import Any

from msgspec.structs import replace

from spoons import Draw, Pass
from spoons_verify.conformance.courses import took_another_course
from spoons_verify.conformance.oracle import Mistake
from spoons_verify.protocol import codec
from spoons_verify.referee.differences import differences, typed
from spoons_verify.referee.findings import Finding, value_at

_CARDS = {"hand", "drawn", "waiting", "stock", "discard"}
_OF_CARDS = {"dealt", "drew", "stock_exhausted", "passed", "discarded", "reshuffled"}
_VERDICT = {"letters", "spoon", "spoon_taken", "false_grab", "letter_given"}

# For a wrong field of the state, the other fields and the types of event that it accounts for.
_FOLLOWS = {
    "player": {"dealt"},
    "letters": {"letter_given"},
    "out": {"eliminated"},
    "spoons": {"spoon_removed"},
    "phase": {"game_won"},
    **dict.fromkeys(_CARDS, _CARDS | _OF_CARDS),
}


def rest_of(mistake: Mistake) -> Mistake | None:
    """What is still wrong with the reply once its blamed fault is put right."""
    said, first = deepcopy(mistake.said), mistake.finding
    due = codec.as_json(mistake.whole.outcome())
    if first.path == "error":
        if not took_another_course(mistake):
            said["error"] = first.expected
    elif malformed := [
        each for each in differences(mistake.whole, said, mistake.scope) if each.kind != "value"
    ]:
        for each in malformed:
            value_at(said, each.keys[:-1])[each.keys[-1]] = each.expected
    elif first.path.startswith("events"):
        _mend_one_event(due.get("events", []), said["events"])
    elif typed(said)[0].state and "state" in due and not took_another_course(mistake):
        _mend_state(mistake, due, said)
    # Python takes 1 and true for equal, and JSON does not.
    if repr(said) == repr(mistake.said) or not (rest := mistake.judge(said, mistake.scope)):
        return None
    rest = replace(rest, in_step=first.in_step and rest.in_step, state=first.state)
    if rest.path in ("events", "state.seats"):
        with suppress(LookupError, TypeError):  # The reply may have lacked it.
            rest = replace(rest, actual=value_at(mistake.sent or mistake.said, rest.path))
    return replace(mistake, finding=rest, said=said, sent=mistake.sent or mistake.said)


def _mend_state(mistake: Mistake, due: codec.Json, said: codec.Json) -> None:
    ours, theirs, rule = due["state"], said["state"], mistake.finding.rule
    field = mistake.finding.path.rpartition(".")[2]
    parts = {field, *_FOLLOWS.get(field, ())}
    if rule.startswith("grab.") or rule == "round.loser":
        parts |= _VERDICT
    elif rule == "round.end":
        parts |= {"spoon", *_CARDS}
    seats = {seat["player"]: seat for seat in theirs["seats"]}
    pairs = [(ours, theirs), *((seat, seats[seat["player"]]) for seat in ours["seats"])]
    places = [(a, b, key) for a, b in pairs for key in a if key in parts and a[key] != b[key]]
    if isinstance(mistake.whole.request, Draw | Pass) and not rule.startswith("reshuffle."):
        places = _with_the_same_cards(places, mistake.finding)
    for right, wrong, key in places:
        wrong[key] = right[key]
    # Seats are compared by position, so a wrong dealer may show in any field of theirs.
    if field == "player" or rule.startswith("dealer.") or not places:
        theirs["seats"] = [seats[seat["player"]] for seat in ours["seats"]]
    if isinstance(events := said.get("events"), list):
        said["events"] = [event for event in events if _type_of(event) not in parts]
        for index, event in enumerate(due.get("events", ())):
            if event["type"] in parts:
                said["events"].insert(index, event)


_Place = tuple[codec.Json, codec.Json, str]


def _with_the_same_cards(places: list[_Place], finding: Finding) -> list[_Place]:
    """Of the wrong piles, those that a card has strayed to or from, starting at the blamed one."""
    strays, linked = _strays(finding.expected, finding.actual), []
    for _ in places:
        linked = [
            (a, b, key)
            for a, b, key in places
            if (cards := _strays(a[key], b[key])) & strays or cards == strays or key not in _CARDS
        ]
        strays = strays.union(*(_strays(a[key], b[key]) for a, b, key in linked))
    return linked


def _strays(one: Any, other: Any) -> set[object]:
    """The cards that one of two piles has more often than the other."""
    a, b = (
        pile if isinstance(pile, list) else [pile] * (pile is not None) for pile in (one, other)
    )
    return {card for card in a + b if a.count(card) != b.count(card)}


def _mend_one_event(due: list[codec.Json], told: list[Any]) -> None:
    """The first that is wrong, as that is the one blamed. A run of missing ones counts as one."""
    due_types, types = ([repr(_type_of(event)) for event in each] for each in (due, told))
    changes = SequenceMatcher(None, due_types, types).get_opcodes()
    pairs = [
        pair
        for tag, a, b, c, d in changes
        if tag == "equal"
        for pair in zip(due[a:b], told[c:d], strict=True)
    ]
    for tag, a, b, c, d in changes:
        if tag != "equal":
            if sorted(types) == sorted(due_types):
                told.sort(key=lambda event: due_types.index(repr(_type_of(event))))
            else:
                told[c:d] = due[a:b]
            return
        for right, event in zip(due[a:b], told[c:d], strict=True):
            if key := next((key for key in right if right[key] != event.get(key)), None):
                # The same wrong value in a later event is the same fault.
                values = right[key], event.get(key)
                for ours, theirs in pairs:
                    if (ours.get(key), theirs.get(key)) == values:
                        theirs[key] = ours[key]
                return


def _type_of(event: object) -> object:
    kind = event.get("type") if isinstance(event, dict) else None
    return kind if isinstance(kind, str) else None

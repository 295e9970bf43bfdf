"""Judges a reply in which the port took another course than the rules do.

Such a reply cannot be compared with the right one. But where the course is one that the game has,
such as a refusal or a round that another player loses, the state must be what follows from it.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from spoons import Grab, State
from spoons.grabbing import take_spoon
from spoons.scoring import give_letter
from spoons.state import Table
from spoons_verify.conformance.oracle import Mistake
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.compare import STATE_ONLY
from spoons_verify.referee.differences import Difference, differences, typed
from spoons_verify.referee.findings import Finding, describe


def took_another_course(mistake: Mistake) -> bool:
    """Whether the port differs on accepting, on who is still in, or on whether the round ends."""
    first, due, shown = mistake.finding, mistake.whole.after, typed(mistake.said)[0].state
    if first.path == "error":
        return not (first.expected and first.actual)
    return bool(due and shown and _course(due) != _course(shown))


def wrong_on_its_course(mistake: Mistake) -> Iterator[Mistake]:
    """For each rule, one way in which the state does not follow from the port's own course."""
    before, shown = mistake.whole.before, typed(mistake.said)[0].state
    if not (before and shown) or mistake.exchange.starts_game:
        return
    if mistake.finding.path == "error" and mistake.finding.actual:
        due, given = before, "that it refused"
    elif (same := _with_the_same_score(mistake.whole, shown)) is not None:
        due, given = same, "its own score"
    else:
        return
    found: dict[str, Difference] = {}
    for each in _wrong_fields(mistake, due, shown):
        found.setdefault(_rule_of(each, before, due), each)
    for rule, each in found.items():
        message = f"given {given}, {describe(each)}"
        finding = Finding(rule, message, each.path, each.expected, each.actual, state=shown)
        yield replace(mistake, finding=finding)


def _course(table: Table) -> object:
    return table.phase == "play", sorted(seat.player for seat in table.seats)


def _score(table: Table) -> object:
    return _course(table), {seat.player: (seat.letters, seat.spoon) for seat in table.seats}


def _with_the_same_score(exchange: Exchange, shown: Table) -> State | None:
    """The state after a grab that the engine is made to judge as the port did."""
    request, before = exchange.request, exchange.before
    if not (isinstance(request, Grab) and before and before.phase == "play"):
        return None
    endings = _ways_to_end_a_grab(before, request)
    return next((state for state in endings if _score(state) == _score(shown)), None)


def _ways_to_end_a_grab(state: State, grab: Grab) -> Iterator[State]:
    """A spoon is taken; or anyone gets a letter, which may be their last."""
    for position, seat in enumerate(state.seats):
        if seat.player == grab.player and not seat.spoon:
            yield take_spoon(state, position).state
        last_letter = replace(state.rules, word=state.rules.word[: seat.letters + 1])
        yield give_letter(state, position, ()).state
        yield give_letter(replace(state, rules=last_letter), position, ()).state


def _wrong_fields(mistake: Mistake, due: State, shown: Table) -> list[Difference]:
    own = Exchange(mistake.exchange.request, mistake.whole.before, due)
    found = differences(own, {"state": mistake.said["state"]}, STATE_ONLY)
    # Seats are compared by position, so under a wrong dealer their other fields say nothing.
    reseated = [seat.player for seat in shown.seats] != [seat.player for seat in due.seats]
    if reseated:
        found = [each for each in found if len(each.keys) == 2 or each.field == "player"]
    return [each for each in found if each.kind == "value"]


def _rule_of(wrong: Difference, before: State, due: State) -> str:
    if due is before:
        return "refusal.unchanged"
    rule_of_field = {
        "spoons": "spoons.removal" if due.out != before.out else "spoons.count",
        "out": "player.out",
        "player": "table.seating" if due.phase == "play" else f"dealer.{due.rules.next_dealer}",
        "phase": "game.win",
    }
    return rule_of_field.get(wrong.field, "cards.conserved" if due.phase == "play" else "round.end")

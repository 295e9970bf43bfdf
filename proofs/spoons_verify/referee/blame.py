"""From the fields that are wrong to the rule that was broken."""

from msgspec.structs import replace

from spoons import BadRules, Deal, Draw, Eliminated, FalseGrab, Grab, LetterGiven, Pass, State
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.protocol.exchange import Ask, Exchange
from spoons_verify.referee.compare import Difference
from spoons_verify.referee.coverage import (
    RULE_OF_REFUSAL,
    happened,
    refusals_that_apply,
    rules_exercised,
    spoon_is_gone,
)


def blame(
    exchange: Exchange, found: list[Difference], state: Table | None
) -> tuple[str, Difference]:
    """The likeliest rule, and the difference that shows it best. `state` is the actual one."""
    request, first = exchange.request, found[0]
    if isinstance(request, Ask):
        return "moves.legal", first
    if first.path == "error":
        return _blame_verdict(exchange, first.actual), first
    if exchange.error:
        return "refusal.unchanged", first
    if isinstance(request, Grab) and exchange.before and exchange.after:
        return _blame_grab(exchange, exchange.before, exchange.after, found, state)
    rule = rules_exercised(exchange)[0]
    reordered = exchange.after and state and _reordered(exchange.after, state)
    if reordered and isinstance(request, Draw | Pass):
        return "queue.order", first
    suspects = {".spoons": "spoons.count"}
    if isinstance(request, Deal):
        suspects[".spoon"] = "round.end"
    elif isinstance(request, Pass):
        suspects |= {".hand": "pass.choice", ".drawn": "pass.choice"}
    elif isinstance(request, Draw) and rule == "draw.stock" and first.path == "events":
        rule = "stock.exhausted"
    return _first_of(suspects, found) or (rule, first)


def _first_of(suspects: dict[str, str], found: list[Difference]) -> tuple[str, Difference] | None:
    """The first suspect whose field, named by the end of its path, is wrong."""
    matches = ((rule, d) for end, rule in suspects.items() for d in found if d.path.endswith(end))
    return next(matches, None)


def _reordered(expected: Table, actual: Table) -> bool:
    """Whether each seat has the right cards to look at, but some seat has them in another order."""
    ours, theirs = (
        [(seat.drawn or "", *seat.waiting) for seat in table.seats] for table in (expected, actual)
    )
    return ours != theirs and list(map(sorted, ours)) == list(map(sorted, theirs))


def _blame_verdict(exchange: Exchange, code: str | None) -> str:
    """The request was refused where it must be accepted, or the reverse, or with the wrong code."""
    rules, request = rules_exercised(exchange), exchange.request
    if code in refusals_that_apply(exchange):
        return "refusal.order"
    moves_a_card = isinstance(request, Draw | Pass)
    if code and moves_a_card and exchange.before and spoon_is_gone(exchange.before):
        return "grab.stealth"
    if exchange.error:
        return rules[0]
    if isinstance(request, Proposal) and code != BadRules.code:
        return "game.start"
    if isinstance(request, Proposal):
        plain_word = request.word.isascii() and len(request.word) in range(2, 9)
        return "table.players" if plain_word else "table.word"
    return RULE_OF_REFUSAL.get(code or "", rules[0])


def _losers(before: Table, after: Table) -> list[int]:
    letters = {seat.player: seat.letters for seat in after.seats}
    return [seat.player for seat in before.seats if letters.get(seat.player) != seat.letters]


def _who(players: list[int]) -> str:
    return " and ".join(f"player {player}" for player in players) or "nobody"


def _judged_false(exchange: Exchange, found: list[Difference], punished: list[int]) -> bool:
    """Whether the port took the grab for a false one: by its events, or else by who lost."""
    for difference in found:
        if difference.path == "events":
            return any(event.get("type") == "false_grab" for event in difference.actual)
        if difference.path.startswith("events["):  # Then they are of the right types.
            return happened(exchange, FalseGrab)
    return punished == [getattr(exchange.request, "player", None)]


def _blame_grab(
    exchange: Exchange, before: State, after: State, found: list[Difference], state: Table | None
) -> tuple[str, Difference]:
    verdict = rules_exercised(exchange)[0]
    if state and (due := _losers(before, after)) != (punished := _losers(before, state)):
        score = next((d for d in found if d.path.endswith((".letters", ".out"))), found[0])
        culprit = replace(score, words=f"{_who(punished)} lost the round, where {_who(due)} should")
        false_grab = happened(exchange, FalseGrab)
        if _judged_false(exchange, found, punished) != false_grab:
            was, due_as = ("good", "false") if false_grab else ("false", "good")
            return verdict, replace(score, words=f"it counted as a {was} grab, but is {due_as}")
        if not punished and state.phase != "play":
            return "letter.next", culprit
        if due and punished:
            return "letter.next" if false_grab else "round.loser", culprit
        return "round.end", culprit
    if not happened(exchange, LetterGiven):
        return _first_of({".spoons": "spoons.count"}, found) or (verdict, found[0])
    going_out = happened(exchange, Eliminated)
    suspects = {
        ".out": "player.out",
        ".seats": "player.out",
        ".spoons": "spoons.removal" if going_out else "spoons.count",
        ".phase": "game.win" if "over" in (after.phase, state and state.phase) else "round.end",
    }
    if any(each.path.startswith("state.seats") and each.path.endswith(".player") for each in found):
        suspects[".player"] = f"dealer.{before.rules.next_dealer}"
    suspects |= {
        ".letters": "letter.next",
        ".letter": "letter.next",
        ".remaining": "spoons.removal",
    }
    misjudged = found[0].path.startswith("events[0]")
    return _first_of(suspects, found) or (verdict if misjudged else "round.end", found[0])

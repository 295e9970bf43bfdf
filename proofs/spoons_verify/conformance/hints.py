"""Tells a difference of house rule or habit from a bare fault, with the words to add to `hello`.

A hint is the smallest change to `hello` under which the judge accepts the failing replies. Where
there is none, it is one under which their requests are not sent.
"""

import json
from collections.abc import Iterator, Sequence

import msgspec

from spoons import Deal
from spoons.state import spoons_on_table
from spoons_verify.conformance.explanations import HABITS, Change, is_ignored_grab, smallest_change
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.own_word import UNTOLD
from spoons_verify.play.capabilities import situations_of
from spoons_verify.play.plan import Plan
from spoons_verify.protocol import codec
from spoons_verify.protocol.options import FIELDS, OPTIONS
from spoons_verify.protocol.wire import Greeting
from spoons_verify.text import counted, show

RULES_OF_THE_WORD = ("player.out", "letter.next")
"""What a port breaks by playing with a word of its own."""

_USUAL_WORD = "SPOONS"

# Of the situations, one that hides less comes before one that hides more.
_DOINGS = {
    "shuffles": "makes its own shuffles",
    "draws": "draws for its players",
    "grabs": "takes spoons for its players",
    "leftovers": "has its own way with cards that can no longer move",
    "false_grabs": "ignores a grab that comes too early or has its own penalty",
    "stealth": "stops the cards at the first spoon",
    "queues": "moves one card at a time",
    "slow_grabs": "starts the race by itself",
    "refusals": "relies on its screen to prevent illegal moves",
}

UNTESTED_WITHOUT = {
    "false_grabs": ("grab.false", "grab.own_hand"),
    "queues": ("play.no_turns", "queue.order"),
    "stealth": ("grab.stealth",),
    "slow_grabs": ("grab.own_hand", "grab.any_hand"),
    "refusals": (
        *("round.phases", "refusal.player", "refusal.order", "refusal.unchanged"),
        *("deal.deck", "draw.single", "reshuffle.when", "grab.once", "game.over"),
    ),
}
"""The rules that each avoided situation puts out of reach."""


def hints_for(
    reported: Sequence[PortFailure],
    found: Sequence[PortFailure],
    greeting: Greeting,
    own_word: str | None,
) -> tuple[list[list[str]], Greeting]:
    """The hints for each failure that is reported, and the `hello` that they add up to.

    That also serves the failures that were `found`, and taken for the same faults.
    """
    failures = [*reported, *(f for f in found if all(f.script is not r.script for r in reported))]
    usual = own_word == UNTOLD * len(_USUAL_WORD) or not (own_word or "word" in greeting.listed())
    cures = [_cure(failure, _USUAL_WORD if usual else own_word, greeting) for failure in failures]
    # No two hints may call for different values of one option.
    rules = {entry for change, _ in cures for entry in change if entry[0] in OPTIONS}
    disputed = {one for one in rules for other in rules if one[0] == other[0] and one != other}
    changes = [c if f.supports else c - disputed for f, (c, _) in zip(failures, cures, strict=True)]
    cured = _amended(greeting, changes)
    hints = []
    for failure, change, (_, complete) in zip(failures, [*changes], cures, strict=True):
        # A house rule or a habit is tested where an avoided situation is not, so it is better.
        settled = change and (complete or change & HABITS)
        ways_round = [] if settled else _ways_round(failure, cured)
        hints.append([*_sentences(failure, change, complete), *map(_advice, ways_round)])
        changes += ways_round[:1]
    hints = hints[: len(reported)]
    return hints, _amended(greeting, changes) if any(hints) else greeting


def whole_hello(greeting: Greeting) -> str:
    hello = codec.as_json(greeting)
    del hello["id"]
    untold = any(UNTOLD in word for word in greeting.listed().get("word", ()))
    first = "put its word in the place of the question marks, and " if untold else ""
    return (
        f"If the program is meant to differ in every way that the kit has found, {first}"
        f"answer hello with {_json(hello)}"
    )


def _cure(failure: PortFailure, word: str | None, greeting: Greeting) -> tuple[Change, bool]:
    """The change that the replies call for, and whether it explains all of them."""
    if failure.supports:
        return Change(
            (f, value) for f, values in failure.supports.items() for value in values
        ), True
    if _balks_at_a_deck(failure) and not greeting.offers("shuffles"):
        return Change({("features", "shuffles")}), True
    if failure.breakdown or not (failure.mistake and _may_be_meant(failure)):
        return Change(), False
    word = word if failure.finding.rule in RULES_OF_THE_WORD else None
    alike = [(each, smallest_change(each, word)) for each in failure.alike]
    change = smallest_change(failure.mistake, word).union(*(its & HABITS for _, its in alike))
    unexplained = [{*situations_of(each.asked)} for each, its in alike if not its]
    # A reply with a whole further step in it is no chance, but many a fault leaves leftovers.
    if any(each.isdisjoint(("stealth", "slow_grabs")) for each in unexplained):
        change -= {entry for entry in change if entry[0] == "avoid"}
    # A guess that fits only some answers does not outweigh what hello lists.
    doubted = {entry for entry in change if unexplained and entry[0] in greeting.listed()}
    return change - doubted, not unexplained


def _balks_at_a_deck(failure: PortFailure) -> bool:
    deals = [step for step in failure.script if isinstance(step.request, Deal) and not step.error]
    at_the_first = bool(deals) and deals[0] is failure.script[-1] and _may_be_meant(failure)
    return at_the_first and (failure.breakdown is not None or failure.finding.path == "error")


def _may_be_meant(failure: PortFailure) -> bool:
    garbled = failure.finding.rule in ("protocol.lines", "protocol.types")
    if breakdown := failure.breakdown:
        return bool(failure.step) and not (garbled or breakdown.stray_line)
    return bool(failure.mistake) and not garbled


def _ways_round(failure: PortFailure, cured: Greeting) -> list[Change]:
    """What the port would no longer be sent, with the other hints taken, needs no entry."""
    capabilities = Plan.for_port(cured, seed=0).capabilities
    if not (failure.step and _may_be_meant(failure)):
        return []
    if not all(map(capabilities.allows, (failure.script[0], failure.step))):
        return []
    situations = {*failure.situations} - capabilities.avoid
    for narrow, wide in ("false_grabs", "refusals"), ("stealth", "queues"):
        situations -= {wide} if narrow in situations else set()
    return [Change({("avoid", name)}) for name in _DOINGS if name in situations]


def _sentences(failure: PortFailure, change: Change, complete: bool) -> Iterator[str]:
    finding, mistake = failure.finding, failure.mistake
    due = mistake and mistake.whole.after
    if due and finding.path == "state.spoons" and finding.actual == spoons_on_table(due):
        yield (
            "That is the number of spoons left on the table. The field spoons counts all that are "
            "in the game, including those that players hold."
        )
    if failure.supports:
        yield f"If the program plays only some games, {_add(change)}."
    elif change:
        doubt = " That would not explain every such answer, so something else is wrong too."
        yield _advice(change) + ("" if complete or change & HABITS else doubt)
    if ("early_grab", "refused") in change or (change and mistake and is_ignored_grab(mistake)):
        yield (
            'Under "early_grab":["refused"] the adapter must answer such a grab with an error. '
            'One that cannot tell needs "avoid":["false_grabs"] instead, which tests less.'
        )


def _advice(change: Change) -> str:
    advice = f"If the program {' and '.join(map(_doing, sorted(change)))}, {_add(change)}."
    if not (avoided := sorted(value for key, value in change if key == "avoid")):
        return advice
    untested = ", ".join(rule for name in avoided for rule in UNTESTED_WITHOUT.get(name, ()))
    cost = f" and leave {untested} untested" if untested else ""
    return f"{advice} Otherwise this is a bug, and avoiding it would only hide it{cost}."


def _doing(entry: tuple[str, str]) -> str:
    key, value = entry
    if key != "word":
        return f'plays the house rule {key} "{value}"' if key in OPTIONS else _DOINGS[value]
    untold = f"a word of {counted(len(value), 'letter')}"
    return f"always plays with {untold if UNTOLD in value else f'the word {show(value)}'}"


def _amended(greeting: Greeting, changes: list[Change]) -> Greeting:
    hello = codec.as_json(greeting)
    for key, more in _as_json(Change().union(*changes)).items():
        old = hello.get(key) or type(more)()
        hello[key] = old | more if key == "supports" else [*dict.fromkeys(old + more)]
    return msgspec.convert(hello, Greeting)


def _as_json(change: Change) -> codec.Json:
    entries: codec.Json = {}
    for key, value in sorted(change):
        parent = entries.setdefault("supports", {}) if key in FIELDS else entries
        parent.setdefault(key, []).append(value)
    return entries


def _add(change: Change) -> str:
    return f"add {_json(_as_json(change))[1:-1]} to its hello"


def _json(value: codec.Json) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)

"""Tells a difference of house rule or habit from a bare fault, with the words to add to `hello`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from spoons import Deal
from spoons.state import spoons_on_table
from spoons_verify.conformance.explanations import (
    HABITS,
    Explanation,
    disputed,
    explanations,
    explanations_of,
    is_ignored_grab,
    right_with_word,
)
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.own_word import UNTOLD
from spoons_verify.play.capabilities import Capabilities, situations_of
from spoons_verify.play.plan import Plan
from spoons_verify.protocol import codec
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.protocol.wire import Greeting
from spoons_verify.referee.judge import Judgement
from spoons_verify.text import counted, show

RULES_OF_THE_WORD = ("player.out", "letter.next")
"""What a port breaks by playing with a word of its own."""

_USUAL_WORD = "SPOONS"

_SITUATIONS = {
    "false_grabs": ("a grab is made without the right to", "ignores it or has its own penalty"),
    "queues": ("a second card is on its way", "moves one card at a time"),
    "stealth": ("cards move after a spoon is gone", "stops the cards at the first spoon"),
    "slow_grabs": ("a player with four of a kind has not grabbed", "starts the race by itself"),
    "refusals": ("the rules refuse the request", "relies on its screen to prevent such moves"),
}

_HABITS = {name: habit for name, (_, habit) in _SITUATIONS.items()} | {
    "shuffles": "makes its own shuffles",
    "draws": "draws for its players",
    "grabs": "takes spoons for its players",
    "leftovers": "has its own way with cards that can no longer move",
}

# A fault that lies in both is cured by avoiding the first, which hides less.
_LIES_WITHIN = {"false_grabs": "refusals", "stealth": "queues"}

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


class Hint(Struct, frozen=True):
    """`entries` are what it would add to `hello`, unless it is only a second choice."""

    text: str
    entries: Mapping[str, Any] = {}


def hints_for(
    reported: Sequence[PortFailure],
    found: Sequence[PortFailure],
    greeting: Greeting,
    own_word: str | None,
) -> tuple[list[list[str]], Greeting]:
    """The hints for each failure that is reported, and the `hello` that they add up to.

    That also serves the failures that were `found`, and taken for the same faults.
    """
    every = [*reported, *(f for f in found if all(f.script is not r.script for r in reported))]
    hints = _hints(every, greeting, own_word)
    texts = [[hint.text for hint in some] for some in hints[: len(reported)]]
    return texts, _amended(greeting, hints) if _entries(hints[: len(reported)]) else greeting


def whole_hello(greeting: Greeting) -> str:
    hello = codec.as_json(greeting)
    del hello["id"]
    untold = any(UNTOLD in word for word in greeting.listed().get("word", ()))
    first = "put its word in the place of the question marks, and " if untold else ""
    return (
        f"If the program is meant to differ in every way that the kit has found, {first}"
        f"answer hello with {_json(hello)}"
    )


def _hints(
    failures: Sequence[PortFailure], greeting: Greeting, own_word: str | None
) -> list[list[Hint]]:
    """No two of them call for different house rules."""
    found = [explanations(failure) for failure in failures]
    doubtful = disputed(each for some in found for each in some)
    kept = [[each for each in some if doubtful.isdisjoint(each.values)] for some in found]
    capabilities = Plan.for_port(greeting, seed=0).capabilities
    cures = [
        [*_cures(failure, some, capabilities, own_word)] if _may_be_meant(failure) else []
        for failure, some in zip(failures, kept, strict=True)
    ]
    # What the port would no longer be sent needs no entry of its own.
    cured = Plan.for_port(_amended(greeting, cures), seed=0).capabilities
    return [
        [*its_cures, *_ways_round(failure, its_cures, some, capabilities, cured)]
        for failure, its_cures, some in zip(failures, cures, kept, strict=True)
    ]


def _may_be_meant(failure: PortFailure) -> bool:
    breakdown = failure.breakdown
    garbled = breakdown and (failure.finding.rule == "protocol.lines" or breakdown.stray_line)
    of_one_step = failure.step and (failure.mistake or breakdown)
    return bool(of_one_step) and failure.finding.rule != "protocol.types" and not garbled


def _cures(
    failure: PortFailure, found: list[Explanation], capabilities: Capabilities, own_word: str | None
) -> Iterator[Hint]:
    """The entries under which the port's replies would be right."""
    mistake = None if failure.breakdown else failure.mistake
    if failure.supports:
        entries: dict[str, Any] = {"supports": failure.supports}
        yield Hint(f"If the program plays only some games, {_add(entries)}.", entries)
        return
    if mistake and (misreading := _misreading(failure, mistake, capabilities, own_word)):
        yield misreading
    else:
        worth_trying = (each for each in found if each.values and _worth_trying(each, capabilities))
        for choice, each in enumerate(worth_trying):
            hint = _house_rule(each, capabilities)
            yield replace(hint, entries={}) if choice else hint
    if habits := _habits_behind(failure, found, capabilities):
        entries = {
            HABITS[h]: [each for each in habits if HABITS[each] == HABITS[h]] for h in habits
        }
        doings = " and ".join(_HABITS[habit] for habit in habits)
        yield Hint(f"If the program {doings}, {_add(entries)}.", entries)


def _habits_behind(
    failure: PortFailure, found: list[Explanation], capabilities: Capabilities
) -> list[str]:
    """A reply with a whole further step in it is no chance, but many a fault leaves leftovers."""
    each_alike = [explanations_of(mistake) for mistake in failure.alike]
    habits = {habit for some in (found, *each_alike) for each in some[:1] for habit in each.habits}
    pairs = zip(failure.alike, each_alike, strict=True)
    if not all(some or _in_the_race(mistake) for mistake, some in pairs):
        habits = {habit for habit in habits if HABITS[habit] != "avoid"}
    deals = [each for each in failure.script if isinstance(each.request, Deal) and not each.error]
    first_deal = deals and deals[0] is failure.script[-1]
    other_hands = failure.breakdown or failure.finding.path.endswith(("hand", "error"))
    if first_deal and other_hands and not (habits or capabilities.shuffles):
        habits.add("shuffles")
    return [habit for habit in reversed(HABITS) if habit in habits]


def _in_the_race(mistake: Judgement) -> bool:
    return not {"stealth", "slow_grabs", "refusals"}.isdisjoint(situations_of(mistake.asked))


def _ways_round(
    failure: PortFailure,
    cures: list[Hint],
    found: list[Explanation],
    capabilities: Capabilities,
    cured: Capabilities,
) -> Iterator[Hint]:
    """A house rule is tested where an avoided situation is not, so it is the better cure."""
    if not (failure.step and _may_be_meant(failure)) or failure.supports:
        return
    situations = {*failure.situations} - cured.avoid
    if cures:
        second_choice = any(each.values and not each.ignored for each in found)
        situations &= {"false_grabs"} if second_choice else set()
    elif not all(map(cured.allows, (failure.script[0], failure.step))):
        return
    situations -= {wider for name, wider in _LIES_WITHIN.items() if name in situations}
    for choice, name in enumerate(name for name in _SITUATIONS if name in situations):
        (what, habit), entries = _SITUATIONS[name], {"avoid": [name]}
        yield Hint(
            f"Here {what}. If the program {habit}, {_add(entries)}{' instead' if cures else ''}. "
            "Otherwise this is a bug, and avoiding it would only hide it and leave "
            f"{_untested(name, capabilities)} untested.",
            {} if cures or choice else entries,
        )


def _untested(situation: str, capabilities: Capabilities) -> str:
    # A port's own deals put deal.deck to the test, with no refusal.
    rules = UNTESTED_WITHOUT[situation]
    return ", ".join(rule for rule in rules if not (rule == "deal.deck" and capabilities.shuffles))


def _misreading(
    failure: PortFailure, mistake: Judgement, capabilities: Capabilities, own_word: str | None
) -> Hint | None:
    """A cause that lies in how the adapter reads the protocol, and that explains the reply."""
    finding, after = failure.finding, mistake.whole.after
    if after and finding.path == "state.spoons" and finding.actual == spoons_on_table(after):
        return Hint(
            "That is the number of spoons left on the table. The field spoons counts all that are "
            "in the game, including those that players hold."
        )
    if mistake.asked.error == "too_early" and is_ignored_grab(mistake):
        return Hint(f"The adapter must answer with an error here. {_or_avoid(capabilities)}")
    if own_word and finding.rule == "table.word" and mistake.asked.error and not finding.actual:
        return Hint(
            "The program seems to play with a word of its own, so list that under supports."
        )
    # Where hello names the word, there is nothing to guess.
    guess = None if "word" in capabilities.supports else _USUAL_WORD
    word = _USUAL_WORD if own_word == UNTOLD * len(_USUAL_WORD) else own_word or guess
    if not (word and finding.rule in RULES_OF_THE_WORD and right_with_word(mistake, word)):
        return None
    untold, entries = word == UNTOLD * len(word), {"supports": {"word": [word]}}
    which = f"a word of {counted(len(word), 'letter')}" if untold else f"the word {show(word)}"
    return Hint(
        f"This is the right answer for {which}. If the program always plays with that word, "
        + _add(entries)
        + (", with the word in place of the question marks." if untold else "."),
        entries,
    )


def _worth_trying(other: Explanation, capabilities: Capabilities) -> bool:
    """A guess that fits only some answers does not outweigh the one value that hello lists."""
    chosen = (name for name in other.values if not OPTIONS[name].added)
    return other.complete or all(len(capabilities.supports.get(name, ())) != 1 for name in chosen)


def _house_rule(other: Explanation, capabilities: Capabilities) -> Hint:
    entries = {"supports": {name: [value] for name, value in other.values.items()}}
    if other.ignored:
        text = (
            "If the program ignores a grab that comes too early, let the adapter answer it with an "
            f"error, and {_add(entries)}. {_or_avoid(capabilities)}"
        )
    else:
        names = " and ".join(f'{name} "{value}"' for name, value in other.values.items())
        rules = "house rules" if len(other.values) > 1 else "house rule"
        text = (
            f"This is the right answer under the {rules} {names}. If that is how the program "
            f"plays, {_add(entries)}."
        )
    if not other.complete:
        text += (
            " That would not explain every such answer in this run, so something else is wrong too."
        )
    # An adapter that is left as it is cannot tell, so the whole hello goes the other way.
    return Hint(text, {"avoid": ["false_grabs"]} if other.ignored else entries)


def _or_avoid(capabilities: Capabilities) -> str:
    return (
        'An adapter that cannot tell needs "avoid":["false_grabs"] in the place of early_grab, '
        f"which leaves {_untested('false_grabs', capabilities)} untested."
    )


def _entries(hints: list[list[Hint]]) -> list[tuple[str, Any]]:
    return [entry for some in hints for hint in some for entry in hint.entries.items()]


def _amended(greeting: Greeting, hints: list[list[Hint]]) -> Greeting:
    hello = codec.as_json(greeting)
    for key, more in _entries(hints):
        if key == "supports":
            hello[key] = hello.get(key, {}) | more
        else:
            hello[key] = [*dict.fromkeys((*hello.get(key, ()), *more))]
    return msgspec.convert(hello, Greeting)


def _add(entries: Mapping[str, Any]) -> str:
    return f"add {_json(entries)[1:-1]} to its hello"


def _json(value: Mapping[str, Any]) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)

"""Tells a difference of house rule from a bare fault, with the words to add to `hello`."""

import json
from collections.abc import Mapping, Sequence

from spoons import Deal
from spoons.state import spoons_on_table
from spoons_verify.conformance.explanations import (
    OtherRules,
    disputed,
    explanations,
    is_ignored_grab,
    right_with_word,
)
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.live import without_cards
from spoons_verify.conformance.oracle import Mistake
from spoons_verify.conformance.own_word import UNTOLD
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.referee.misshuffles import judge_shuffled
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


def hints_for(
    faults: Sequence[PortFailure], capabilities: Capabilities, own_word: str | None
) -> list[list[str]]:
    """The hints for each fault of a report. No two of them call for different house rules."""
    found = [explanations(fault, capabilities) for fault in faults]
    doubtful = disputed(each for some in found for each in some)
    kept = ([each for each in some if doubtful.isdisjoint(each.values)] for some in found)
    return [
        _hints(fault, some, capabilities, own_word)
        for fault, some in zip(faults, kept, strict=True)
    ]


def _hints(
    fault: PortFailure,
    other_rules: list[OtherRules],
    capabilities: Capabilities,
    own_word: str | None,
) -> list[str]:
    mistake = None if fault.breakdown else fault.mistake
    if not fault.step or fault.finding.rule == "protocol.types":
        return []
    if fault.breakdown and (fault.finding.rule == "protocol.lines" or fault.breakdown.stray_line):
        return []
    if fault.supports:
        return [f"If the program plays only some games, add {_words(fault.supports)} to its hello."]
    if mistake and (misreading := _misreading(mistake, capabilities, own_word)):
        return [misreading]
    hints = [
        _house_rule(each, capabilities) for each in other_rules if _worth_trying(each, capabilities)
    ]
    if not capabilities.shuffles and _looks_like_own_shuffle(fault, mistake):
        hints.append(
            "The program may be dealing or shuffling in its own way. If it makes its own shuffles, "
            'add "features":["shuffles"] to its hello, and the kit will learn them from its state.'
        )
    # A house rule is tested where an avoided situation is not, so it is the better cure.
    situations = {*fault.situations} - capabilities.avoid
    if hints:
        situations &= set() if any(each.ignored for each in other_rules) else {"false_grabs"}
    instead = " instead" * bool(hints)
    situations -= {wider for name, wider in _LIES_WITHIN.items() if name in situations}
    return hints + [
        f'Here {what}. If the program {habit}, add "avoid":["{name}"] to its hello{instead}. '
        "Otherwise this is a bug, and avoiding it would only hide it and leave "
        f"{_untested(name, capabilities)} untested."
        for name, (what, habit) in _SITUATIONS.items()
        if name in situations
    ]


def _untested(situation: str, capabilities: Capabilities) -> str:
    # A port's own deals put deal.deck to the test, with no refusal.
    rules = UNTESTED_WITHOUT[situation]
    return ", ".join(rule for rule in rules if not (rule == "deal.deck" and capabilities.shuffles))


def _misreading(mistake: Mistake, capabilities: Capabilities, own_word: str | None) -> str | None:
    """A cause that lies in how the adapter reads the protocol, and that explains the reply."""
    finding, after = mistake.finding, mistake.whole.after
    if after and finding.path == "state.spoons" and finding.actual == spoons_on_table(after):
        return (
            "That is the number of spoons left on the table. The field spoons counts all that are "
            "in the game, including those that players hold."
        )
    if mistake.exchange.error == "too_early" and is_ignored_grab(mistake):
        return f"The adapter must answer with an error here. {_or_avoid(capabilities)}"
    if own_word and finding.rule == "table.word" and mistake.exchange.error and not finding.actual:
        return "The program seems to play with a word of its own, so list that under supports."
    # Where hello names the word, there is nothing to guess.
    guess = None if "word" in capabilities.supports else _USUAL_WORD
    word = _USUAL_WORD if own_word == UNTOLD * len(_USUAL_WORD) else own_word or guess
    if word and finding.rule in RULES_OF_THE_WORD and right_with_word(mistake, capabilities, word):
        untold = word == UNTOLD * len(word)
        which = f"a word of {counted(len(word), 'letter')}" if untold else f"the word {show(word)}"
        return (
            f"This is the right answer for {which}. If the program always plays with that word, "
            f'add "supports":{{"word":[{show(word)}]}} to its hello'
            + (", with the word in place of the question marks." if untold else ".")
        )
    return None


def _worth_trying(other: OtherRules, capabilities: Capabilities) -> bool:
    """A guess that fits only some answers does not outweigh the one value that hello lists."""
    chosen = (name for name in other.values if not OPTIONS[name].added)
    return other.complete or all(len(capabilities.supports.get(name, ())) != 1 for name in chosen)


def _house_rule(other: OtherRules, capabilities: Capabilities) -> str:
    words = _words({name: [value] for name, value in other.values.items()})
    if other.ignored:
        hint = (
            "If the program ignores a grab that comes too early, let the adapter answer it with an "
            f"error, and add {words} to its hello. {_or_avoid(capabilities)}"
        )
    else:
        names = " and ".join(f'{name} "{value}"' for name, value in other.values.items())
        hint = (
            f"This is the right answer under the house rule{'s' * (len(other.values) > 1)} "
            f"{names}. If that is how the program plays, add {words} to its hello."
        )
    rest = " That would not explain every such answer in this run, so something else is wrong too."
    return hint if other.complete else hint + rest


def _or_avoid(capabilities: Capabilities) -> str:
    return (
        'An adapter that cannot tell needs "avoid":["false_grabs"] in the place of early_grab, '
        f"which leaves {_untested('false_grabs', capabilities)} untested."
    )


def _words(supports: Mapping[str, Sequence[object]]) -> str:
    return '"supports":' + json.dumps(supports, separators=(",", ":"), ensure_ascii=False)


def _looks_like_own_shuffle(fault: PortFailure, mistake: Mistake | None) -> bool:
    """The first deal is wrong, or the reply would be right from a port with that feature."""
    deals = [each for each in fault.script if isinstance(each.request, Deal) and not each.error]
    if deals and deals[0] is fault.script[-1]:
        return True
    if mistake is None:
        return False
    exchange = mistake.exchange
    # A wrong deck or order that is accepted may simply never have been read.
    request = without_cards(exchange.request)
    return judge_shuffled(exchange.before, request, mistake.said, mistake.scope)[1] is None

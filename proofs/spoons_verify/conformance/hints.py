"""Tells a difference of house rule from a bare fault, with the words to add to `hello`."""

import json
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from spoons import Deal
from spoons.state import spoons_on_table
from spoons_verify.conformance.faults import Fault
from spoons_verify.conformance.live import without_cards
from spoons_verify.conformance.marking import Mistake
from spoons_verify.conformance.own_word import UNTOLD
from spoons_verify.play.manners import Manners
from spoons_verify.protocol.exchange import answer
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.referee.findings import judge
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


def hints_for(fault: Fault, manners: Manners, own_word: str | None = None) -> list[str]:
    mistake = None if fault.breakdown else fault.mistake
    if not fault.step or fault.finding.rule == "protocol.types":
        return []
    if fault.breakdown and (fault.finding.rule == "protocol.lines" or fault.breakdown.stray_line):
        return []
    if fault.supports:
        words = json.dumps(fault.supports, separators=(",", ":"), ensure_ascii=False)
        return [f'If the program plays only some games, add "supports":{words} to its hello.']
    if mistake and (misreading := _misreading(mistake, manners, own_word)):
        return [misreading]
    hints = list(_other_options(mistake, manners)) if mistake else []
    if not manners.shuffles and _looks_like_own_shuffle(fault, mistake):
        hints.append(
            "The program may be dealing or shuffling in its own way. If it makes its own shuffles, "
            'add "features":["shuffles"] to its hello, and the kit will learn them from its state.'
        )
    # A house rule is tested where an avoided situation is not, so it is the better cure.
    situations = (fault.situations & {"false_grabs"} if hints else fault.situations) - manners.avoid
    return hints + [
        f'Here {what}. If the program {habit}, add "avoid":["{name}"] to its hello. '
        "Otherwise this is a bug, and avoiding it would only hide it and leave "
        f"{_untested(name, manners)} untested."
        for name, (what, habit) in _SITUATIONS.items()
        if name in situations
    ]


def _untested(situation: str, manners: Manners) -> str:
    # A port's own deals put deal.deck to the test, with no refusal.
    rules = UNTESTED_WITHOUT[situation]
    return ", ".join(rule for rule in rules if not (rule == "deal.deck" and manners.shuffles))


def _misreading(mistake: Mistake, manners: Manners, own_word: str | None) -> str | None:
    """A cause that lies in how the adapter reads the protocol, and that explains the reply."""
    finding, after = mistake.finding, mistake.whole.after
    if after and finding.path == "state.spoons" and finding.actual == spoons_on_table(after):
        return (
            "That is the number of spoons left on the table. The field spoons counts all that are "
            "in the game, including those that players hold."
        )
    word = _USUAL_WORD if own_word in (None, UNTOLD * len(_USUAL_WORD)) else str(own_word)
    if finding.rule in RULES_OF_THE_WORD and _right_under(mistake, manners, word=word):
        untold = word == UNTOLD * len(word)
        which = f"a word of {counted(len(word), 'letter')}" if untold else f"the word {show(word)}"
        return (
            f"This is the right answer for {which}. If the program always plays with that word, "
            f'add "supports":{{"word":[{show(word)}]}} to its hello'
            + (", with the word in place of the question marks." if untold else ".")
        )
    return None


def _right_under(mistake: Mistake, manners: Manners, **rules: Any) -> bool:
    state, request = mistake.whole.before, mistake.exchange.request
    if state is None or mistake.exchange.starts_game:
        return False
    other = replace(state, rules=replace(state.rules, **rules))
    if any(seat.letters >= len(other.rules.word) for seat in other.seats):
        return False
    if manners.shuffles:
        return not judge_shuffled(other, without_cards(request), mistake.said, mistake.scope)[1]
    return not judge(answer(other, request), mistake.said, mistake.scope)


def _other_options(mistake: Mistake, manners: Manners) -> Iterator[str]:
    state = mistake.exchange.before
    if state is None:
        return
    for name, option in OPTIONS.items():
        for value in (each for each in option.values if each != getattr(state.rules, name)):
            if _right_under(mistake, manners, **{name: value}):
                yield (
                    f'This is the right answer under the house rule {name} "{value}". If that is '
                    f'how the program plays, add "supports":{{"{name}":["{value}"]}} to its hello.'
                )


def _looks_like_own_shuffle(fault: Fault, mistake: Mistake | None) -> bool:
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

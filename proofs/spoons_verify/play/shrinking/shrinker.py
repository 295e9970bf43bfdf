"""Cuts a failing game down, in named passes, until nothing makes it smaller."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from msgspec.structs import replace

from spoons import Deal, Dealt, Draw, Grab, LetterGiven, Pass, Rules
from spoons.rules import Proposal
from spoons_verify.play.decks import stacked
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.adapt import adapt, by_number, by_position, without
from spoons_verify.protocol.exchange import Exchange, NoGame, Request, answer, answer_all
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.recognition.spelling import typed_word

Trial = Callable[[list[Exchange]], int | None]
"""Plays a script on the port, and gives the index of the step that shows the fault, if any does."""


def size(script: Sequence[Exchange]) -> tuple[int, ...]:
    """The one order of "smaller": games, players, steps, letters, and then what is not plain."""
    state = script[-1].after
    rules = state.rules if state else Rules(2)
    games = sum(exchange.starts_game for exchange in script)
    odd = [getattr(rules, name) != option.default for name, option in OPTIONS.items()]
    odd.append(rules.word != _plain_word(rules))
    odd_decks = sum(_plain_deal(exchange) not in (None, exchange.request) for exchange in script)
    return games, rules.players, len(script), len(rules.word), sum(odd), odd_decks


def _plain_word(rules: Rules) -> str:
    return Rules(rules.players).word[: len(rules.word)]


def _plain_deal(exchange: Exchange) -> Deal | None:
    if exchange.before and exchange.events and isinstance(exchange.request, Deal):
        return Deal(stacked(len(exchange.before.seats), {}))
    return None


class _OutOfTime(Exception):
    pass


class Shrinker:
    """`script` is always the smallest one known to fail, and fails at its last step."""

    def __init__(self, script: list[Exchange], trial: Trial, plan: Plan, deadline: float) -> None:
        self.script = script
        self._trial, self._plan, self._deadline = trial, plan, deadline
        self._tried: set[int] = set()

    def shrink(self) -> bool:
        """Whether it got to the end before the deadline."""
        try:
            self._keep_only_the_last_step()
            before = None
            while before is not self.script:
                before = self.script
                self._drop_idle_steps()
                self._drop_runs(lambda exchange: exchange.starts_game)
                self._drop_runs(lambda exchange: isinstance(exchange.request, Deal | Proposal))
                while any(map(self._try, self._dealt_instead_of_collected())):
                    pass
                while any(map(self._try, self._smaller_rules())):
                    pass
                self._drop_runs(lambda exchange: True)
                self._drop_pairs()
                while any(map(self._try, self._plainer())):
                    pass
        except _OutOfTime:
            return False
        return True

    def _try(self, requests: list[Request]) -> bool:
        key = hash(tuple(requests))
        if key in self._tried:
            return False
        self._tried.add(key)
        if time.monotonic() > self._deadline:
            raise _OutOfTime
        try:
            script = list(answer_all(requests))
        except NoGame:
            return False
        if not (script and all(map(self._plan.capabilities.allows, script))):
            return False
        index = self._trial(script) if size(script) < size(self.script) else None
        if index is not None:
            self.script = script[: index + 1]
        return index is not None

    def _keep_only_the_last_step(self) -> None:
        """A guess that saves many trials, which are slow where each must wait for a hang."""
        if rules := self._rules():
            plainest = Rules(2, Rules(2).word[0])
            any(self._try([start, self.script[-1].request]) for start in (plainest, rules))

    def _drop_idle_steps(self) -> None:
        *earlier, last = self.script
        self._try([*(e.request for e in earlier if e.after is not e.before), last.request])

    def _try_without(self, dropped: Sequence[int], *, literally: bool) -> bool:
        rest = [exchange for index, exchange in enumerate(self.script) if index not in dropped]
        if self._try(adapt(rest)) or (literally and self._try([e.request for e in rest])):
            return True
        dealer_may_differ = any(isinstance(self.script[index].request, Deal) for index in dropped)
        return dealer_may_differ and self._try(adapt(rest, by_position))

    def _drop_runs(self, starts_unit: Callable[[Exchange], bool]) -> None:
        """Drop runs of games, of rounds or of steps: long runs first, from the end back."""

        def bounds() -> list[int]:
            starts = (index for index, exchange in enumerate(self.script) if starts_unit(exchange))
            return [*starts, len(self.script)]

        edges = bounds()
        length = len(edges) - 1
        while length := length // 2:
            end = len(edges) - 1
            while end > 0:
                start = max(end - length, 0)
                if self._try_without(range(edges[start], edges[end]), literally=length == 1):
                    edges = bounds()
                end = min(start, len(edges) - 1)

    def _drop_pairs(self) -> None:
        """Drop a draw together with that player's next pass."""
        for index in reversed(range(len(self.script))):
            if index < len(self.script) and isinstance(draw := self.script[index].request, Draw):
                later = (
                    place
                    for place, exchange in enumerate(self.script[index:], index)
                    if isinstance(exchange.request, Pass) and exchange.request.player == draw.player
                )
                if (partner := next(later, None)) is not None:
                    self._try_without((index, partner), literally=True)

    def _dealt_instead_of_collected(self) -> Iterator[list[Request]]:
        """Deal the hands that a round has at its first grab, and drop the moves that made them."""
        requests, dealt = [exchange.request for exchange in self.script], None
        for index, exchange in enumerate(self.script):
            if _plain_deal(exchange):
                dealt = index
            elif dealt and exchange.before and isinstance(exchange.request, Grab):
                hands = dict(enumerate(seat.hand for seat in exchange.before.seats))
                yield [*requests[:dealt], Deal(stacked(len(hands), hands)), *requests[index:]]
                dealt = None

    def _rules(self) -> Rules | None:
        last = self.script[-1]
        return last.after.rules if last.after else None

    def _smaller_rules(self) -> Iterator[list[Request]]:
        if not (rules := self._rules()):
            return
        for count in (count for count in self._plan.values["players"] if count < rules.players):
            for first in reversed(range(rules.players)):
                gone = [(first + step) % rules.players for step in range(rules.players - count)]
                yield adapt(self.script, without(gone), players=count)
            yield adapt(self.script, by_position, players=count)
        word = rules.word
        parts = [*word, *(word[:end] for end in range(1, len(word)))]
        parts += [word[:place] + word[place + 1 :] for place in range(len(word))]
        for shorter in sorted(dict.fromkeys([*self._plan.values["word"], *parts]), key=len):
            usable = 0 < len(shorter) < len(word) and typed_word(shorter) == shorter
            if usable and self._plan.allows(replace(rules, word=shorter)):
                later = _without_early_letters(self.script, len(word) - len(shorter))
                for script, cast in product((self.script, later), (by_number, by_position)):
                    yield adapt(script, cast, word=shorter)

    def _plainer(self) -> Iterator[list[Request]]:
        """Default options and dull decks, so that whatever stands out is part of the fault."""
        if not (rules := self._rules()):
            return
        yield adapt(self.script, word=_plain_word(rules))
        for option, cast in product(OPTIONS.values(), (by_number, by_position)):
            if getattr(rules, option.name) != option.default:
                yield adapt(self.script, cast, **{option.name: option.default})
        for index, old in enumerate(self.script):
            if (deal := _plain_deal(old)) and deal != old.request:
                plain = answer(old.before, deal)
                yield adapt([*self.script[:index], plain, *self.script[index + 1 :]])


def _without_early_letters(script: list[Exchange], letters: int) -> list[Exchange]:
    """The script without the rounds that gave each player their first few letters."""
    kept: list[Exchange] = []
    began = 0
    for exchange in script[:-1]:
        began = len(kept) if Dealt in map(type, exchange.events or ()) else began
        kept.append(exchange)
        for event in exchange.events or ():
            if isinstance(event, LetterGiven) and exchange.before:
                had = next(s.letters for s in exchange.before.seats if s.player == event.player)
                kept = kept[:began] if had < letters else kept
    return [*kept, script[-1]]

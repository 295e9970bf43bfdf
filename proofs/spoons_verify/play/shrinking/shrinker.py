"""Cuts a failing game down, or a pair of twins, in named passes, until none makes it smaller."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

from spoons import Deal, Grab, Rules
from spoons.rules import Proposal
from spoons_verify.play.decks import stacked
from spoons_verify.play.plan import Plan
from spoons_verify.play.renaming import renamed, requests_of, shuffled_in, swaps
from spoons_verify.play.shrinking.adapt import adapt, by_number, by_position, without
from spoons_verify.play.shrinking.budget import Budget, BudgetSpent
from spoons_verify.play.shrinking.order import Games, plain_deal, plain_word, size
from spoons_verify.protocol.exchange import Exchange, Game, answer, answer_all, ends_round
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.recognition.spelling import typed_word
from spoons_verify.referee.shuffled import losers

Trial = Callable[[Games], Games | None]
"""Plays the games, and gives them as far as the step that shows the fault, if any does."""

Candidates = Iterator[Iterable[Game]]

_STEPS_MADE_FOR_ONE_PLAYED = 8


class Shrinker:
    """`games` are always the smallest that are known to fail, and fail at their last step.

    Whatever is done to the first game is done to its twin.
    """

    def __init__(self, games: Games, trial: Trial, plan: Plan, budget: Budget) -> None:
        self.games = games
        self._trial, self._plan, self._budget = trial, plan, budget
        self._tried: set[int] = set()

    def shrink(self) -> bool:
        """Whether it got to the end within the budget."""
        try:
            self._repeat(self._only_the_last_step)
            before = None
            while before is not self.games:
                before = self.games
                self._try_without([n for n, s in enumerate(before[0]) if s.after is s.before])
                self._drop_runs(lambda step: step.starts_game)
                self._drop_runs(lambda step: isinstance(step.request, Deal | Proposal))
                self._repeat(self._dealt_instead_of_collected)
                self._repeat(self._fewer_players)
                self._repeat(self._shorter_word)
                self._drop_runs(lambda step: True)
                self._repeat(self._plainer_rules)
                self._repeat(self._fewer_differences)
                self._repeat(self._plainer_decks)
        except BudgetSpent:
            return False
        return True

    def _repeat(self, candidates: Callable[[Rules], Candidates]) -> None:
        while (state := self.games[0][-1].after) and any(map(self._try, candidates(state.rules))):
            pass

    def _try(self, candidate: Iterable[Game], *, must_be_accepted: bool = False) -> bool:
        games, to_beat = tuple(candidate), size(self.games)
        steps, key = sum(map(len, games)), hash(tuple(tuple(requests_of(game)) for game in games))
        self._budget.check()
        self._budget.charge(steps // _STEPS_MADE_FOR_ONE_PLAYED)
        if not all(games) or key in self._tried or (must_be_accepted and games[0][-1].error):
            return False
        self._tried.add(key)
        admits = self._plan.capabilities.admits
        if size(games) >= to_beat or not all(all(map(admits, game)) for game in games):
            return False
        self._budget.charge(steps)
        if (failing := self._trial(games)) and size(failing) < to_beat:  # A port may add steps.
            self.games = failing
        return self.games is failing

    def _try_without(self, dropped: Iterable[int]) -> bool:
        """The last step stays. If it was accepted, its fault will hardly show in a refusal."""
        steps = self.games[0]
        gone = {*dropped} - {len(steps) - 1}
        rests = [[step for n, step in enumerate(game) if n not in gone] for game in self.games]
        dealer_may_differ = any(isinstance(steps[n].request, Deal) for n in gone)
        return any(
            self._try((adapt(rest, cast) for rest in rests), must_be_accepted=not steps[-1].error)
            for cast in ((by_number, by_position) if dealer_may_differ else (by_number,))
        )

    def _drop_runs(self, starts_unit: Callable[[Exchange], bool]) -> None:
        """Drop runs of games, of rounds or of steps: long runs first, from the end back."""

        def bounds() -> list[int]:
            starts = (index for index, step in enumerate(self.games[0]) if starts_unit(step))
            return [*starts, len(self.games[0])]

        edges = bounds()
        length = len(edges) - 1
        while length := length // 2:
            end = len(edges) - 1
            while end > 0:
                start = max(end - length, 0)
                if self._try_without(range(edges[start], edges[end])):
                    edges = bounds()
                end = min(start, len(edges) - 1)

    def _only_the_last_step(self, rules: Rules) -> Candidates:
        """A guess that saves many trials, which are costly where each must wait for a hang."""
        for start in Rules(2, Rules(2).word[0]), rules:
            yield ([*answer_all([start, game[-1].request])] for game in self.games)

    def _dealt_instead_of_collected(self, rules: Rules) -> Candidates:
        """Deal the hands that a round has at its first grab, and drop the moves that made them."""
        dealt = None
        for index, step in enumerate(self.games[0]):
            if plain_deal(step):
                dealt = index
            elif dealt and isinstance(step.request, Grab):
                yield [_dealt_at_once(game, dealt, index) for game in self.games]
                dealt = None

    def _fewer_players(self, rules: Rules) -> Candidates:
        players = rules.players
        for count in (count for count in self._plan.values["players"] if count < players):
            for first in reversed(range(players)):
                gone = [(first + step) % players for step in range(players - count)]
                yield [adapt(game, without(gone), players=count) for game in self.games]
            yield [adapt(game, by_position, players=count) for game in self.games]

    def _shorter_word(self, rules: Rules) -> Candidates:
        word, listed = rules.word, self._plan.capabilities.supports.get("word")
        parts = [*word, *(word[:end] for end in range(1, len(word)))]
        parts += [word[:place] + word[place + 1 :] for place in range(len(word))]
        words = dict.fromkeys([*self._plan.values["word"], *(() if listed else parts)])
        for shorter in sorted(words, key=len):
            if 0 < len(shorter) < len(word) and typed_word(shorter) == shorter:
                later = [_without_early_letters(g, len(word) - len(shorter)) for g in self.games]
                for games, cast in product((self.games, later), (by_number, by_position)):
                    yield [adapt(game, cast, word=shorter) for game in games]

    def _plainer_rules(self, rules: Rules) -> Candidates:
        """Default options, so that whatever stands out is part of the fault."""
        plain = {"word": plain_word(rules)} | {name: o.default for name, o in OPTIONS.items()}
        for field, cast in product(plain, (by_number, by_position)):
            if getattr(rules, field) != plain[field]:
                yield [adapt(game, cast, **{field: plain[field]}) for game in self.games]

    def _fewer_differences(self, rules: Rules) -> Candidates:
        """Put one more card of a twin's deck or order where the first game has it."""
        first, twin = self.games[0], requests_of(self.games[-1])
        for index, (one, other) in enumerate(zip(first, twin, strict=False)):
            for ours, theirs in zip(shuffled_in(one.request), shuffled_in(other), strict=False):
                if ours != theirs:
                    nearer = twin[:index] + renamed(twin[index:], swaps([(ours, theirs)]))
                    yield first, [*answer_all(nearer)]

    def _plainer_decks(self, rules: Rules) -> Candidates:
        for index, old in enumerate(self.games[0]):
            if (deal := plain_deal(old)) and deal != old.request:
                plain = answer(old.before, deal)
                yield [adapt([*game[:index], plain, *game[index + 1 :]]) for game in self.games]


def _dealt_at_once(game: Game, deal: int, grab: int) -> Game:
    state = game[grab].before
    hands = dict(enumerate(seat.hand for seat in state.seats)) if state else {}
    requests = [*requests_of(game[:deal]), Deal(stacked(len(hands), hands))]
    return [*answer_all(requests + requests_of(game[grab:]))]


def _without_early_letters(game: Sequence[Exchange], letters: int) -> Game:
    """The game without the rounds that gave each player their first few letters."""
    kept: Game = []
    began = 0
    for step in game[:-1]:
        began = len(kept) if isinstance(step.request, Deal) and step.events else began
        kept.append(step)
        if ends_round(step) and step.before and step.after:
            lost = losers(step.before, step.after)
            if any(seat.letters < letters for seat in step.before.seats if seat.player in lost):
                del kept[began:]
    return [*kept, game[-1]]

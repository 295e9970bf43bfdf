"""Cuts a failing game down, or a pair of twins, in named passes, until none makes it smaller."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from msgspec.structs import replace

from spoons import Deal, Dealt, Draw, Grab, LetterGiven, Pass, Rules
from spoons.rules import Proposal
from spoons_verify.play.decks import stacked
from spoons_verify.play.plan import Plan
from spoons_verify.play.renaming import renamed, shuffled_in, swaps
from spoons_verify.play.shrinking.adapt import Casting, adapt, by_number, by_position, without
from spoons_verify.play.shrinking.budget import Budget, BudgetSpent
from spoons_verify.play.shrinking.order import Games, plain_deal, plain_word, size
from spoons_verify.protocol.exchange import Exchange, Game, NoGame, Request, answer, answer_all
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.recognition.spelling import typed_word

Trial = Callable[[Games], Games | None]
"""Plays the games, and gives them as far as the step that shows the fault, if any does."""

Candidate = Sequence[Sequence[Request]]
"""Other requests for each of the games."""


class Shrinker:
    """`games` are always the smallest that are known to fail, and fail at their last step."""

    def __init__(self, games: Games, trial: Trial, plan: Plan, budget: Budget) -> None:
        self.games = games
        self._trial, self._plan, self._budget = trial, plan, budget
        self._tried: set[int] = set()

    def shrink(self) -> bool:
        """Whether it got to the end within the budget."""
        try:
            any(map(self._try, self._only_the_last_step()))
            before = None
            while before is not self.games:
                before = self.games
                self._drop_idle_steps()
                self._drop_runs(lambda step: step.starts_game)
                self._drop_runs(lambda step: isinstance(step.request, Deal | Proposal))
                self._repeat(self._dealt_instead_of_collected)
                self._repeat(self._fewer_players)
                self._repeat(self._shorter_word)
                self._drop_runs(lambda step: True)
                self._drop_draws_with_their_passes()
                self._repeat(self._plainer_rules)
                self._repeat(self._fewer_differences)
                self._repeat(self._plainer_decks)
        except BudgetSpent:
            return False
        return True

    @property
    def _steps(self) -> Game:
        """The first game. Whatever is done to it is done to its twin."""
        return self.games[0]

    @property
    def _rules(self) -> Rules | None:
        state = self._steps[-1].after
        return state.rules if state else None

    def _repeat(self, candidates: Callable[[], Iterator[Candidate]]) -> None:
        while any(map(self._try, candidates())):
            pass

    def _try(self, candidate: Candidate) -> bool:
        key = hash(tuple(map(tuple, candidate)))
        if key in self._tried:
            return False
        self._tried.add(key)
        self._budget.check()
        self._budget.charge(sum(map(len, candidate)))
        try:
            games = tuple(list(answer_all(requests)) for requests in candidate)
        except NoGame:
            return False
        if not all(game and all(map(self._plan.capabilities.admits, game)) for game in games):
            return False
        to_beat = size(self.games)
        failing = self._trial(games) if size(games) < to_beat else None
        if failing and size(failing) < to_beat:  # A port may have added steps of its own.
            self.games = failing
        return self.games is failing

    def _adapted(self, casting: Casting = by_number, **rules: object) -> Candidate:
        return [adapt(game, casting, **rules) for game in self.games]

    def _only_the_last_step(self) -> Iterator[Candidate]:
        """A guess that saves many trials, which are costly where each must wait for a hang."""
        if rules := self._rules:
            for start in Rules(2, Rules(2).word[0]), rules:
                yield [[start, game[-1].request] for game in self.games]

    def _drop_idle_steps(self) -> None:
        idle = [n for n, step in enumerate(self._steps[:-1]) if step.after is step.before]
        self._try([_requests(_without(game, idle)) for game in self.games])

    def _try_without(self, dropped: Sequence[int], *, literally: bool) -> bool:
        rests = [_without(game, dropped) for game in self.games]
        if self._try([adapt(rest) for rest in rests]):
            return True
        if literally and self._try([_requests(rest) for rest in rests]):
            return True
        dealer_may_differ = any(isinstance(self._steps[n].request, Deal) for n in dropped)
        return dealer_may_differ and self._try([adapt(rest, by_position) for rest in rests])

    def _drop_runs(self, starts_unit: Callable[[Exchange], bool]) -> None:
        """Drop runs of games, of rounds or of steps: long runs first, from the end back."""

        def bounds() -> list[int]:
            starts = (index for index, step in enumerate(self._steps) if starts_unit(step))
            return [*starts, len(self._steps)]

        edges = bounds()
        length = len(edges) - 1
        while length := length // 2:
            end = len(edges) - 1
            while end > 0:
                start = max(end - length, 0)
                if self._try_without(range(edges[start], edges[end]), literally=length == 1):
                    edges = bounds()
                end = min(start, len(edges) - 1)

    def _drop_draws_with_their_passes(self) -> None:
        for index in reversed(range(len(self._steps))):
            if index < len(self._steps) and isinstance(draw := self._steps[index].request, Draw):
                later = (
                    place
                    for place, step in enumerate(self._steps[index:], index)
                    if isinstance(step.request, Pass) and step.request.player == draw.player
                )
                if (partner := next(later, None)) is not None:
                    self._try_without((index, partner), literally=True)

    def _dealt_instead_of_collected(self) -> Iterator[Candidate]:
        """Deal the hands that a round has at its first grab, and drop the moves that made them."""
        dealt = None
        for index, step in enumerate(self._steps):
            if plain_deal(step):
                dealt = index
            elif dealt and isinstance(step.request, Grab):
                yield [_dealt_at_once(game, dealt, index) for game in self.games]
                dealt = None

    def _fewer_players(self) -> Iterator[Candidate]:
        players = self._rules.players if self._rules else 0
        for count in (count for count in self._plan.values["players"] if count < players):
            for first in reversed(range(players)):
                gone = [(first + step) % players for step in range(players - count)]
                yield self._adapted(without(gone), players=count)
            yield self._adapted(by_position, players=count)

    def _shorter_word(self) -> Iterator[Candidate]:
        if not (rules := self._rules):
            return
        word = rules.word
        parts = [*word, *(word[:end] for end in range(1, len(word)))]
        parts += [word[:place] + word[place + 1 :] for place in range(len(word))]
        for shorter in sorted(dict.fromkeys([*self._plan.values["word"], *parts]), key=len):
            usable = 0 < len(shorter) < len(word) and typed_word(shorter) == shorter
            if usable and self._plan.capabilities.understands(replace(rules, word=shorter)):
                later = [_without_early_letters(g, len(word) - len(shorter)) for g in self.games]
                for games, cast in product((self.games, later), (by_number, by_position)):
                    yield [adapt(game, cast, word=shorter) for game in games]

    def _plainer_rules(self) -> Iterator[Candidate]:
        """Default options, so that whatever stands out is part of the fault."""
        if not (rules := self._rules):
            return
        yield self._adapted(word=plain_word(rules))
        for option, cast in product(OPTIONS.values(), (by_number, by_position)):
            if getattr(rules, option.name) != option.default:
                yield self._adapted(cast, **{option.name: option.default})

    def _fewer_differences(self) -> Iterator[Candidate]:
        """Put one more card of a twin's deck or order where the first game has it."""
        first, twin = _requests(self._steps), _requests(self.games[-1])
        for index, (one, other) in enumerate(zip(first, twin, strict=False)):
            for ours, theirs in zip(shuffled_in(one), shuffled_in(other), strict=False):
                if ours != theirs:
                    yield [first, twin[:index] + renamed(twin[index:], swaps([(ours, theirs)]))]

    def _plainer_decks(self) -> Iterator[Candidate]:
        for index, old in enumerate(self._steps):
            if (deal := plain_deal(old)) and deal != old.request:
                plain = answer(old.before, deal)
                yield [adapt([*game[:index], plain, *game[index + 1 :]]) for game in self.games]


def _requests(game: Game) -> list[Request]:
    return [step.request for step in game]


def _without(game: Game, dropped: Sequence[int]) -> Game:
    gone = {*dropped}
    return [step for index, step in enumerate(game) if index not in gone]


def _dealt_at_once(game: Game, deal: int, grab: int) -> list[Request]:
    state = game[grab].before
    hands = dict(enumerate(seat.hand for seat in state.seats)) if state else {}
    return [*_requests(game[:deal]), Deal(stacked(len(hands), hands)), *_requests(game[grab:])]


def _without_early_letters(game: Game, letters: int) -> Game:
    """The game without the rounds that gave each player their first few letters."""
    kept: Game = []
    began = 0
    for step in game[:-1]:
        began = len(kept) if Dealt in map(type, step.events or ()) else began
        kept.append(step)
        for event in step.events or ():
            if isinstance(event, LetterGiven) and step.before:
                had = next(s.letters for s in step.before.seats if s.player == event.player)
                kept = kept[:began] if had < letters else kept
    return [*kept, game[-1]]

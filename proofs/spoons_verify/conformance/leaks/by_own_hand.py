"""The weaker test, for a port that shuffles for itself and so cannot be dealt twins."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, cycle, islice, product

from spoons import DECK, Dealt, Reshuffled, SpoonTaken, State, StockExhausted
from spoons_verify.conformance.leaks.outcome import RULE, LeakTest, while_viewing
from spoons_verify.conformance.leaks.parts import value_of
from spoons_verify.conformance.leaks.viewing import next_view
from spoons_verify.conformance.live import Astray, LiveTable
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.play.builder import GoalMissed
from spoons_verify.play.script import Script
from spoons_verify.play.twins.pair import state_after
from spoons_verify.play.twins.scenes import keep_cards_moving, to_the_last_letter
from spoons_verify.play.twins.schedule import Schedule
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.recognition.disclosures import MessageTest
from spoons_verify.recognition.holdings import Holdings, SentMessage
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import counted, show

WEAKER = (
    "The port shuffles for itself, so view.secrets had the weaker test, with no twin games: views "
    "were searched for cards that are written as the player's own are. That misses who has a "
    "spoon, and in a second code a card or a number that is shown only now and then."
)

_COST_OF_A_VIEW = 4
"""Searching a view takes about as long as this many steps of a game."""

_WATCHED_CLOSELY, _THEN_EVERY = 40, 12
_RARE = frozenset((Dealt, StockExhausted, Reshuffled, SpoonTaken))


def _moves(script: Script) -> None:
    script.open_round(DECK)
    keep_cards_moving(script, len(script.seats) - 1)


def _reshuffle(script: Script) -> None:
    _moves(script)
    script.reshuffle()
    script.relay(0)


def _race_and_after(script: Script) -> None:
    script.lose_round(script.pick(script.seats).player, false_grab=False)
    if len(script.seats) > 2:
        script.knock_out(script.pick(script.seats).player, false_grab=True)
    if script.state.phase != "over":
        _moves(script)


def _late_in_a_game(script: Script) -> None:
    to_the_last_letter(script)
    _moves(script)


class OwnHandTest:
    def __init__(self, port: Port, schedule: Schedule, result: LeakTest) -> None:
        self._port, self._schedule, self._result = port, schedule, result
        self._live, self._held = LiveTable(port, schedule.capabilities), Holdings()
        self._views, self._steps_in_round = list[SentMessage](), 0

    def run(self, requests: int) -> None:
        """A short game at every table, and two long ones. Then more, while the steps last."""
        result, tables = self._result, self._schedule.tables
        with_a_race_first = sorted(tables, key=lambda players: players < 3)
        long = cycle(product(with_a_race_first, (_race_and_after, _reshuffle)))
        musts = [*product(tables, [_moves]), next(long), next(long)]
        for players, write in chain(musts, [(tables[0], _late_in_a_game)], long):
            spent = result.steps + _COST_OF_A_VIEW * len(self._views)
            if (spent >= requests and result.games >= len(musts)) or not self._play(players, write):
                break
        result.limits.append(WEAKER)
        if self._views:
            self._report(MessageTest(self._views))

    def _report(self, test: MessageTest) -> None:
        result, leaks = self._result, []
        for each in test.disclosures():
            finding, message = each.finding("view"), each.message
            if not each.sure:
                result.warnings.append(Caution(f"{RULE} may be broken: {finding.message}"))
                continue
            game, steps = message.source
            hints = [f"All that player {message.reader} is shown: {show(message.sent)}"]
            failure = Failure.of(finding, cards=each.cards, hints=hints)
            leaks.append(while_viewing(failure, game[:steps], message.reader))
        result.failures += leaks if result.every_field else leaks[:1]
        result.tested = bool(test.readable or leaks) and not result.breakdown
        if read := len(test.readable):
            result.notes.append(f"Views: {counted(read, 'value')} searched for cards.")
        if unread := len(self._views) - read:
            views, why = counted(unread, "view"), "the player's own cards cannot be found in them"
            result.warnings.append(Caution(f"{RULE} was not tested in {views}: {why}"))

    def _play(self, players: int, write: Callable[[Script], None]) -> bool:
        """The result is whether the port is fit for another game."""
        schedule, result = self._schedule, self._result
        result.games += 1
        rules = schedule.rules(players, shortest_word=write is _race_and_after)
        if write is _late_in_a_game:
            rules = schedule.rules_for_a_long_game()
        with suppress(Astray):
            script = Script(rules, schedule.random, schedule.capabilities, self._table)
            with suppress(GoalMissed):
                write(script)
            script.finish()
            self._live.flush()
        played = self._live.played
        self._live.take()
        for index, mistake in islice(played.mistakes.items(), 0 if result.wrong_step else 1):
            failure = Failure.of(mistake.finding, move=mistake.asked, stderr=played.stderr)
            result.wrong_step = while_viewing(failure, played.game[: index + 1], viewer=0)
        if played.breakdown and played.astray:
            result.limits.append(f"The test of views stopped early: {played.breakdown}.")
        elif played.breakdown:
            result.broke_down(played.breakdown, [*played.game, played.pending[0]], 0)
        return not (played.breakdown or result.breakdown)

    def _table(self, exchange: Exchange) -> Sequence[Exchange]:
        """Everyone looks after a rare step. After a draw or a pass one does, later on seldom."""
        steps, random = self._live(exchange), self._schedule.random
        for step in steps:
            self._held.follow(step)
        self._result.steps += 1
        state, events = state_after(steps[-1]), {type(e) for s in steps for e in s.events or ()}
        self._steps_in_round = 0 if Dealt in events else self._steps_in_round + 1
        if state.phase != "play" or self._schedule.capabilities.due_grab(state):
            return steps
        if events & _RARE:
            self._look(range(state.rules.players), state)
        elif self._steps_in_round < _WATCHED_CLOSELY or random.random() < 1 / _THEN_EVERY:
            self._look([random.randrange(state.rules.players)], state)
        return steps

    def _look(self, viewers: Sequence[int], state: State) -> None:
        self._live.flush()
        self._port.post(map(wire.Look, viewers))
        game = self._live.played.game
        for viewer in viewers:
            try:
                value = value_of(next_view(self._port))
            except Breakdown as breakdown:
                self._result.broke_down(breakdown, game, viewer)
                raise Astray from None
            self._result.steps += 1
            self._views.append(self._held.message(state, viewer, value, (game, len(game))))

"""The replay of one trace, told to a verdict: each game, what was compared, and what was not."""

from collections import Counter, deque
from collections.abc import Iterator

from msgspec.structs import replace

from spoons_verify.logs.entries import NO_HEADER
from spoons_verify.logs.records import BadFile
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.narration import attempt
from spoons_verify.replay.expected import ExpectedFailures
from spoons_verify.replay.itf import ItfWriter
from spoons_verify.replay.messages import SECRETS, Secrecy
from spoons_verify.replay.recorded_game import RecordedGame, Ruling
from spoons_verify.replay.trace import Replay
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.text import counted, place, shorten, show

_COUNTS = (
    "games",
    "unfinished_games",
    "actions",
    "states",
    "event_lists",
    "move_lists",
    "reshuffles",
    "eliminations",
    "resumptions",
    "late_moves",
    "messages",
    "messages_checked",
    "lines_skipped",
    "lines_after_a_fault",
)
_STANDING_LIMITS = (
    "shuffling is not tested, but for deals that repeat: any order of the right cards will do",
    "concurrency is tested only as far as the order of the lines and their rounds show it",
)
FINISHED = "game.finished"

_MOST_WAITING = 1000
"""How many games that have ended may wait for the test of their messages."""


class FileReport:
    def __init__(
        self,
        verdict: CheckVerdict,
        replay: Replay,
        expected: ExpectedFailures,
        export: ItfWriter | None,
        require_finished: bool,
    ) -> None:
        self._verdict, self._replay, self._expected = verdict, replay, expected
        self._export, self._require_finished = export, require_finished
        self._place, self._counts = place(replay.name), replay.counts
        self._failures: dict[int, dict[str, Failure]] = {}
        """For each open game, the first failure of each rule, which counts the later ones."""
        self._secrecy = Secrecy(every_field=SECRETS in expected.listed)
        self._ended: deque[RecordedGame] = deque()

    def read(self) -> bool:
        """Replay the file. The result is whether it could be read to its end."""
        shown = self._verdict.keeps_moves or self._export or self._expected.listed
        try:
            for each in self._replay:
                if isinstance(each, RecordedGame):
                    self._end(each, must_be_finished=self._require_finished)
                elif shown or each.findings or each.message:
                    self._line(each)
        except BadFile as error:
            self._verdict.error(str(error))
            for game in self._replay.end_games():
                game.checked = game.checked and game.won  # The rest of it may be what is unread.
                self._end(game, must_be_finished=False)
            return False
        finally:
            self._leaks(self._secrecy.flush())
        return True

    def _end(self, game: RecordedGame, *, must_be_finished: bool) -> None:
        # Where the end of a game is unknown, a known failure must not stand in for a winner.
        excused = all(each.known for each in self._failures.get(game.number, {}).values())
        if must_be_finished and (game.won or game.unfinished or (game.position.adrift and excused)):
            self._check_finished(game)
        self._ended.append(game)
        self._leaks(self._secrecy.flush() if len(self._ended) > _MOST_WAITING else [])

    def _leaks(self, leaks: list[Failure]) -> None:
        """Takes them, and tells each game that has ended and has had all its messages tested."""
        for leak in leaks:
            known = self._expected.entry_for(Finding(SECRETS, leak.message, "", None, None))
            self._failures.setdefault(leak.game_number or 0, {})[leak.message] = replace(
                leak, known=bool(known)
            )
        if self._secrecy.checked:
            self._expected.untested.discard(SECRETS)
        while self._ended and self._ended[0].number not in self._secrecy.pending_games:
            self._game(self._ended.popleft())

    def _line(self, ruling: Ruling) -> None:
        if self._verdict.keeps_moves:
            self._show(ruling)
        self._expected.note_tested(ruling)
        if ruling.message:
            self._leaks(self._secrecy.add(ruling.message))
        if ruling.findings:
            self._wrong_line(ruling)
        elif self._export and not ruling.late and ruling.game not in self._failures:
            for step in ruling.steps:
                self._export.add(step, game=ruling.game)

    def _wrong_line(self, ruling: Ruling) -> None:
        """Tells each known failure on the line, and the first of its other faults."""
        hints = [*ruling.hints, *self._replay.mixing.hint()]
        move = None if ruling.words else ruling.exchange
        more = {"line": ruling.line, "game_number": ruling.game, "move": move, "hints": hints}
        unexcused = []
        for finding in ruling.findings:
            if entry := self._expected.entry_for(finding):
                self._hold(replace(Failure.of(finding, **more), rule=entry, known=True))
            else:
                unexcused.append(finding)
        if unexcused:
            also = [finding.rule for finding in unexcused[1:]]
            self._hold(Failure.of(unexcused[0], **more, also=also))

    def _hold(self, failure: Failure) -> None:
        failures = self._failures.setdefault(failure.game_number or 0, {})
        first = failures.get(failure.rule)
        failures[failure.rule] = replace(first, count=first.count + 1) if first else failure

    def _show(self, ruling: Ruling) -> None:
        game, line, (first, *rest) = ruling.game, ruling.line, ruling.steps or (None,)
        if first and ruling.late:
            words = f"{attempt(first.request)}, but in another round: refused"
            self._verdict.move(game, None, line, words)
            return
        self._verdict.move(game, first, line, ruling.words, ruling.resumed_in)
        for step in rest:
            self._verdict.move(game, step, line)

    def _game(self, game: RecordedGame) -> None:
        verdict, counts = self._verdict, self._counts
        counts["unfinished_games"] += game.unfinished
        held = self._failures.pop(game.number, {}).values()
        failures = sorted(held, key=lambda failure: failure.line or 0)
        for failure in failures:
            verdict.fail(replace(failure, file=self._replay.name, table=game.table))
        wrong = [each for each in failures if not each.known]
        counts["wrong_games"] += bool(wrong)
        if not wrong:
            counts["lines_after_a_known_failure"] += game.unjudged
        lines = [each.line for each in wrong if each.rule != FINISHED]
        table = "" if game.table is None else f" ({_name_of(game.table)})"
        label = f"{self._place}, game {game.number}{table}"
        result = f"wrong at line {lines[0]}" if lines else game.result()
        verdict.end_game(game.number, label, result, checked=game.checked)

    def _check_finished(self, game: RecordedGame) -> None:
        self._expected.untested.discard(FINISHED)
        if game.won:
            return
        why = f"it is {game.result()}" if game.unfinished else "no line shows how it ended"
        finding = Finding(FINISHED, f"it has no winner: {why}", "", None, None)
        hints = self._replay.mixing.hint() if self._replay.mixing.key else []
        if game.displaced_at:
            hints.append(
                f"The `resume` on line {game.displaced_at} is another game: its rules differ, or "
                "it is neither in this game's last round nor just after it."
            )
        known = self._expected.entry_for(finding) is not None
        more = {"line": game.last_line, "game_number": game.number, "hints": hints, "known": known}
        self._hold(replace(Failure.of(finding, **more), state=game.position.state))

    def conclude(self) -> None:
        verdict, counts = self._verdict, self._counts
        counts["lines_skipped"] = self._replay.skipped.count
        counts["messages_checked"] = self._secrecy.checked
        evidence = ("actions", "move_lists", "messages_checked", "headers_checked")
        checked = sum(counts[kind] for kind in evidence)
        summary = f"{counted(counts['games'], 'game')}, {counts['wrong_games'] or 'none'} wrong"
        if checked:
            verdict.note(_compared(counts))
            for limit in self._limits():
                verdict.limit(limit)
            for limit in _STANDING_LIMITS:
                verdict.standing_limit(limit)
        elif not counts["wrong_games"]:
            summary = "it has no action to check" if counts["games"] else NO_HEADER
            if counts["bare_states"]:
                summary += "; for bare states, use `spoons audit`"
        for warning in self._warnings():
            verdict.warn(f"{self._place}: {warning}")
        reported = {kind: counts[kind] for kind in _COUNTS}
        verdict.conclude(self._place, summary, checked=checked, counts=reported)

    def _warnings(self) -> Iterator[str]:
        replay, counts = self._replay, self._counts
        yield from filter(None, [replay.skipped.warning(), replay.deals.warning("log")])
        if unjudged := counts["lines_after_a_known_failure"]:
            yield f"known failures left {counted(unjudged, 'line')} unjudged"
        yield from replay.unread.warnings()
        yield from self._secrecy.warnings()
        if unread := counts["messages_unread"]:
            why = 'a message belongs to a game with "format":2 in its header'
            yield f"skipped {counted(unread, 'message')} to players: {why}"
        if replay.mixing.key:
            yield replay.mixing.advice()
        if replay.game_key and counts["games"] and not counts["keyed_games"]:
            yield f"no header has the key {show(replay.game_key, 40)} that --game-key names"

    def _limits(self) -> Iterator[str]:
        counts = self._counts
        yield from filter(None, [self._replay.unread.listing()])
        if unjudged := counts["lines_after_a_fault"]:
            why = "the program's state was not shown, or broke an invariant"
            yield f"{counted(unjudged, 'line')} after a fault could not be judged: {why}"
        if bare := counts["actions_without_state"]:
            yield f"the program's state is unknown after {counted(bare, 'action')} with no state"
        if counts["unfinished_games"] and not self._require_finished:
            games = counted(counts["unfinished_games"], "game")
            yield f"a table that hangs fails only under --require-finished: {games} had no winner"
        if unsure := counts["refusals_in_unknown_round"]:
            why = 'the round was unknown after a "resume" without "round"'
            yield f"{why}, so {counted(unsure, 'refusal')} passed as late, unchecked"
        yield from self._secrecy.limits()
        if counts["messages"] and not counts["actions_with_round"]:
            yield "late moves are not tested: no move gives its round"


def _name_of(table: object) -> str:
    return shorten(table, 60) if isinstance(table, str) else show(table, 60)


def _compared(counts: Counter[str]) -> str:
    def listed(*nouns: str, always: int) -> str:
        numbers = [(counts[noun.replace(" ", "_") + "s"], noun) for noun in nouns]
        *most, last = (counted(*pair) for at, pair in enumerate(numbers) if at < always or pair[0])
        return f"{', '.join(most)} and {last}"

    compared = listed("action", "state", "event list", "move list", always=3)
    seen = listed("reshuffle", "elimination", "resumption", "late move", "message", always=2)
    return f"Compared {compared}; saw {seen}."

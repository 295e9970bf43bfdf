"""What the replay of one file compared, and what it did not."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from spoons.rules import Proposal
from spoons_verify.logs.entries import NO_HEADER, Entry
from spoons_verify.logs.records import Skipped
from spoons_verify.protocol import codec
from spoons_verify.protocol.trace_format import Question
from spoons_verify.referee.deals import RepeatedDeals
from spoons_verify.replay.messages import Secrecy
from spoons_verify.replay.mixed_games import MixedGames
from spoons_verify.replay.run import ReplayRun
from spoons_verify.replay.unread import UnreadKeys
from spoons_verify.text import counted, place, show

_COMPARED = ("actions", "states", "event_lists", "move_lists")
_SEEN = ("reshuffles", "eliminations", "resumptions", "late_moves", "messages")
_LINES = ("messages_checked", "lines_skipped", "lines_after_a_fault")
_STANDING_LIMITS = (
    "shuffling is not tested, but for deals that repeat: any order of the right cards will do",
    "concurrency is tested only as far as the order of the lines and their rounds show it",
)


class FileReport:
    def __init__(self, run: ReplayRun, name: str) -> None:
        self.run, self.name, self.counts = run, name, Counter[str]()
        self.skipped, self.mixing, self.deals = Skipped(), MixedGames(), RepeatedDeals()
        self.secrecy, self._unread = Secrecy(run, self.counts), UnreadKeys(run.game_key)
        self.is_a_vector = False
        """Then its decks are stacked, and may well repeat."""

    def look_at(self, line: int, record: codec.Json, form: type[Struct], version: int) -> None:
        """Look for signs that the file is not what the referee takes it for."""
        self.mixing.follow(line, record)
        self._unread.add(line, record, form, version)

    def count(self, entry: Entry) -> None:
        counts, said = self.counts, entry.said
        if entry.form is Question:
            counts["move_lists"] += 1
        elif isinstance(entry.request, Proposal):
            counts["resumptions"] += entry.resume is not None
            counts["headers_checked"] += bool(entry.resume or said.error)
            counts["states"] += said.state is not None and not said.error
        else:
            counts["actions"] += 1
            counts["states" if said.state else "actions_without_state"] += 1
            counts["event_lists"] += said.events is not None
            counts["actions_with_round"] += entry.round is not None

    def conclude(self) -> None:
        verdict, counts = self.run.verdict, self.counts
        counts["lines_skipped"] = self.skipped.count
        evidence = ("actions", "move_lists", "messages_checked", "headers_checked")
        checked = sum(counts[kind] for kind in evidence)
        summary = f"{counted(counts['games'], 'game')}, {counts['wrong_games'] or 'none'} wrong"
        if checked:
            verdict.note(f"Compared {self._listed(_COMPARED, 3)}; saw {self._listed(_SEEN, 2)}.")
            for limit in self._limits():
                verdict.limit(limit)
            for limit in _STANDING_LIMITS:
                verdict.standing_limit(limit)
        elif not counts["wrong_games"]:
            summary = "it has no action to check" if counts["games"] else NO_HEADER
            if counts["bare_states"]:
                summary += "; for bare states, use `spoons audit`"
        for warning in filter(None, self._warnings()):
            verdict.warn(f"{place(self.name)}: {warning}")
        kinds = "games", "unfinished_games", *_COMPARED, *_SEEN, *_LINES
        reported = {kind: counts[kind] for kind in kinds}
        verdict.conclude(place(self.name), summary, checked=checked, counts=reported)

    def _listed(self, kinds: tuple[str, ...], always: int) -> str:
        told = [*kinds[:always], *(kind for kind in kinds[always:] if self.counts[kind])]
        *most, last = (counted(self.counts[kind], kind[:-1].replace("_", " ")) for kind in told)
        return f"{', '.join(most)} and {last}"

    def _warnings(self) -> Iterator[str | None]:
        counts, key = self.counts, self.run.game_key
        yield from (self.skipped.warning(), self.deals.warning("log"), self.mixing.advice)
        if unjudged := counts["lines_after_a_known_failure"]:
            yield f"known failures left {counted(unjudged, 'line')} unjudged"
        yield from self._unread.warnings()
        yield from self.secrecy.warnings()
        if unread := counts["messages_unread"]:
            why = 'a message belongs to a game with "format":2 in its header'
            yield f"skipped {counted(unread, 'message')} to players: {why}"
        if key and counts["games"] and not counts["keyed_games"]:
            yield f"no header has the key {show(key, 40)} that --game-key names"

    def _limits(self) -> Iterator[str]:
        counts = self.counts
        yield from self._unread.limits()
        if unjudged := counts["lines_after_a_fault"]:
            why = "the program's state was not shown, or broke an invariant"
            yield f"{counted(unjudged, 'line')} after a fault could not be judged: {why}"
        if bare := counts["actions_without_state"]:
            yield f"the program's state is unknown after {counted(bare, 'action')} with no state"
        if counts["unfinished_games"] and not self.run.require_finished:
            games = counted(counts["unfinished_games"], "game")
            yield f"a table that hangs fails only under --require-finished: {games} had no winner"
        if unsure := counts["refusals_in_unknown_round"]:
            why = 'the round was unknown after a "resume" without "round"'
            yield f"{why}, so {counted(unsure, 'refusal')} passed as late, unchecked"
        yield from self.secrecy.limits()
        if counts["messages"] and not counts["actions_with_round"]:
            yield "late moves are not tested: no move gives its round"

"""Plays twins on a port, and tells what depends on the game from what merely changes."""

from collections import deque
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import msgspec
from msgspec import Struct

from spoons_verify.conformance.leaks.outcome import while_viewing
from spoons_verify.conformance.leaks.parts import (
    ViewPart,
    in_general,
    overlap,
    telling_parts,
    unsteady_parts,
)
from spoons_verify.conformance.port.breakdowns import Breakdown, quoted
from spoons_verify.conformance.port.connection import ID_ONLY, Sendable
from spoons_verify.conformance.port.conversation import Port, RawReply
from spoons_verify.play.twins.pair import Original, TwinGames
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Game
from spoons_verify.recognition.paths import Path
from spoons_verify.referee.compare import Scope, plainly_agrees
from spoons_verify.referee.judge import judge
from spoons_verify.reports.failure import Failure

CERTAIN = 24
"""How often each twin is played before a leak is believed. The two come in a random order, so a
coin, a clock or a counter has at most one chance in 2^24 of keeping in step with them."""

_MOST_NOISES = 50
_STATE_ONLY = Scope(codes=False, events=False)

Views = dict[int, bytes]
"""What a player was shown after some steps of one play, as JSON text."""


class Leak(Struct, frozen=True):
    """After the twins' last step the viewer is shown `views`, which differ at `part`."""

    twins: TwinGames
    part: ViewPart
    views: tuple[bytes, bytes]


class _RawView(Struct):
    id: int
    view: msgspec.Raw


class _Moved(wire.Outcome, kw_only=True):
    id: int
    events: Any = None


_SHOWN, _MOVED = msgspec.json.Decoder(_RawView), msgspec.json.Decoder(_Moved)


def next_view(port: Port) -> bytes:
    """The value in the next reply, which is one to `view`."""
    line, shown = port.next_reply(_SHOWN)
    if shown:
        return bytes(shown.view)
    try:
        record = RawReply(line, None).record()
        if "view" not in record:
            raise Breakdown("protocol.types", f'the reply to view has no "view": {quoted(line)}')
    except Breakdown as breakdown:
        raise port.broken_by(breakdown) from None
    return codec.encode(record["view"])


class Watcher:
    """`noises` are the parts that were seen to differ between two plays of one game.

    Of the `steps`, so many were `repeated` to find that out.
    """

    def __init__(self, port: Port) -> None:
        self.port, self._random = port, Random(0)
        self.noises: set[str] = set()
        self.leaking: list[Path] = []
        """The parts that are known to leak, and are passed over in the search for more."""
        self.steps = self.games = self.repeated = self.astray = self.compared = 0
        self.last_played: tuple[Game, int] = [], 0
        self.in_step = True
        self.wrong_step: Failure | None = None
        self._posted: deque[tuple[Game, frozenset[int], int]] = deque()

    def _post(self, game: Game, original: Original) -> None:
        """Both twins get the same requests for views, since a port may count those too."""
        looks, look = frozenset(original.looks), wire.Look(original.viewer)
        requests: list[Sendable] = []
        for number, step in enumerate(game):
            requests += (step.request, look) if number in looks else (step.request,)
        self._posted.append((game, looks, original.viewer))
        self.port.post(requests)
        self.steps, self.games = self.steps + len(requests), self.games + 1

    def _collect(self) -> Views:
        """A game that has gone astray is no twin any more, so its views are left out."""
        (game, looks, viewer), views = self._posted.popleft(), {}
        number, self.in_step = 0, True
        try:
            for number, step in enumerate(game):
                line, said = self.port.next_reply(_MOVED)
                if self.in_step and not (said and plainly_agrees(step, said, _STATE_ONLY)):
                    self._look_closer(game[: number + 1], viewer, RawReply(line, None))
                if number in looks and self.in_step:
                    views[number] = next_view(self.port)
                elif number in looks:
                    self.port.next_reply(ID_ONLY)
        finally:
            self.last_played = game[: number + 1], viewer
        return views

    def _look_closer(self, game: Game, viewer: int, reply: RawReply) -> None:
        for finding in judge(
            game[-1].before, game[-1].request, reply.record(), _STATE_ONLY
        ).findings[:1]:
            self.in_step, self.astray = False, self.astray + 1
            failure = Failure.of(finding, stderr=self.port.stderr())
            self.wrong_step = self.wrong_step or while_viewing(failure, game, viewer)

    def _play(self, games: Sequence[Game], original: Original) -> list[Views]:
        before = self.steps
        for game in games:
            self._post(game, original)
        self.repeated += self.steps - before
        return [self._collect() for _ in games]

    def screen(
        self, original: Original, family: Iterator[TwinGames]
    ) -> Iterator[tuple[TwinGames, bool]]:
        """Each twin that could be compared, and whether it is suspect. One play of each will do.

        The original is played again, after them, for as long as that clears suspects.
        """
        self._post(original.game, original)
        twins = []
        for each in family:  # The port plays one while the next is made.
            self._post(each.other, original)
            twins.append(each)
        ours, theirs = [self._collect()], [self._collect() for _ in twins]
        shared = [(n, look) for n, views in enumerate(theirs) for look in views if look in ours[0]]
        self.compared += len(shared)
        suspects = [(n, look) for n, look in shared if theirs[n][look] != ours[0][look]]
        before = len(suspects) + 1
        while 0 < len(suspects) < before and len(ours) < 10:
            before, last = len(suspects), max(look for _, look in suspects)
            ours += self._play([original.game[: last + 1]] * 2, original)
            self._note_noises(ours, [look for _, look in suspects])
            suspects = [
                (n, look) for n, look in suspects if any(self._parts(ours, [theirs[n]], look))
            ]
        for n in dict.fromkeys(n for n, _ in shared):
            yield twins[n], any(n == suspect for suspect, _ in suspects)

    def confirm(
        self, twins: TwinGames, plays: int = CERTAIN, like: ViewPart | None = None
    ) -> Leak | None:
        """The earliest leak that holds in that many plays of each twin, at a part `like` that."""
        ours: list[Views] = []
        theirs: list[Views] = []
        looks = deque(twins.looks)

        def parts() -> Iterator[ViewPart]:
            return self._parts(ours, theirs, looks[0], like)

        while looks and len(ours) < plays:
            order = 1 if self._random.random() < 0.5 else -1
            first, second = self._play(twins.games[::order], twins.original)[::order]
            ours, theirs = [*ours, first], [*theirs, second]
            while looks and not any(parts()):
                self._note_noises(ours, [looks.popleft()])
        if not looks:
            return None
        return Leak(twins.up_to(looks[0]), next(parts()), (ours[0][looks[0]], theirs[0][looks[0]]))

    def _note_noises(self, plays: list[Views], looks: list[int]) -> None:
        for look in looks[:: max(1, len(looks) // 8)] if len(self.noises) < _MOST_NOISES else ():
            if values := [views[look] for views in plays if look in views]:
                self.noises.update(map(in_general, unsteady_parts(values)))

    def _parts(
        self, ours: list[Views], theirs: list[Views], look: int, like: ViewPart | None = None
    ) -> Iterator[ViewPart]:
        """Those that tell the games apart and are `like` that one, or else not known to leak."""
        if not all(look in views for views in (*ours, *theirs)):
            return
        for part in telling_parts([each[look] for each in ours], [each[look] for each in theirs]):
            known = any(overlap(part.path, path) for path in self.leaking)
            if overlap(part.path, like.path) if like else not known:
                yield part

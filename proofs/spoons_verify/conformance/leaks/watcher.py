"""Plays twins on a port, and tells what depends on the game from what merely changes."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.leaks.parts import ViewPart, telling_parts, unsteady_parts
from spoons_verify.conformance.leaks.viewing import Occasion, Viewing, ViewReader
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.play.twins.pair import Original, TwinGames
from spoons_verify.protocol.exchange import Game
from spoons_verify.recognition.paths import Path, path_text

CERTAIN = 24
"""How often each twin is played before a leak is believed. The two come in a random order, so a
coin, a clock or a counter has at most one chance in 2^24 of keeping in step with them."""

_PATIENCE = 8
"""A port that chooses its own steps anew each time may need so many plays for each that counts."""

_MOST_NOISES = 50

Plays = Sequence[Viewing]


class Leak(Struct, frozen=True):
    """After the twins' last step the viewer is shown `views`, which differ at `part`."""

    twins: TwinGames
    part: ViewPart
    views: tuple[bytes, bytes]
    as_played: tuple[Game, Game]
    """The twins with the steps that the port took by itself."""


class Watcher(ViewReader):
    """`noises` are the parts that were seen to differ between two plays of one game.

    Of the `steps`, so many were `repeated` to find that out.
    """

    def __init__(self, port: Port) -> None:
        super().__init__(port)
        self._random = Random(0)
        self.noises: set[str] = set()
        self.leaking: list[Path] = []
        """The parts that are known to leak, and are passed over in the search for more."""
        self.varied: set[str] = set()
        """The secrets in which twins differed that were compared to their end."""
        self.repeated = self.compared = self.pairs = 0

    def _play_again(self, games: Sequence[Game], original: Original) -> list[Viewing]:
        before = self.steps
        plays = self.play(games, original)
        self.repeated += self.steps - before
        return plays

    def suspects(self, family: list[TwinGames]) -> list[TwinGames]:
        """The twins whose views seem to differ from the original's. One play of each will do.

        The original is played again, after them, for as long as that clears suspects.
        """
        original, game = family[0].original, max((each.games[0] for each in family), key=len)
        first, *others = self.play([game, *(twins.other for twins in family)], original)
        shared = [
            (n, at) for n, play in enumerate(others) for at in play.views if at in first.views
        ]
        self.compared, self.pairs = self.compared + len(shared), self.pairs + len(dict(shared))
        for n, at in shared:
            if at.step == len(family[n].other) - 1 and first.up_to(at) != others[n].up_to(at):
                self.varied.add(family[n].secret)
        odd = [(n, at) for n, at in shared if others[n].views[at] != first.views[at]]
        ours, before = [first], len(odd) + 1
        while 0 < len(odd) < before and len(ours) < 10:
            before, last = len(odd), max(at.step for _, at in odd)
            ours += self._play_again([game[: last + 1]] * 2, original)
            self._note_noises(ours, [at for _, at in odd])
            odd = [(n, at) for n, at in odd if any(self._parts(ours, [others[n]], at))]
        return [family[n] for n in dict(odd)]

    def confirm(
        self, twins: TwinGames, plays: int = CERTAIN, like: ViewPart | None = None
    ) -> Leak | None:
        """The earliest leak that holds in that many plays of each twin, at a part `like` that."""
        ours: list[Viewing] = []
        theirs: list[Viewing] = []
        cleared: set[Occasion] = set()
        while len(ours) < plays * _PATIENCE:
            order = self._random.choice((1, -1))
            first, second = self._play_again(twins.games[::order], twins.original)[::order]
            ours, theirs = [*ours, first], [*theirs, second]
            shared = _occasions(ours) & _occasions(theirs)
            for at in sorted(shared - cleared):
                if part := next(self._parts(ours, theirs, at, like), None):
                    if min(len(_shown(ours, at)), len(_shown(theirs, at))) >= plays:
                        return _leak(twins, part, at, ours, theirs)
                    break
                self._note_noises(ours, [at])
                cleared.add(at)
            else:
                if len(ours) >= _PATIENCE or any(at.step == len(twins.other) - 1 for at in shared):
                    break
        return None

    def _note_noises(self, plays: Plays, occasions: list[Occasion]) -> None:
        if len(self.noises) < _MOST_NOISES:
            for at in occasions[:: max(1, len(occasions) // 8)]:
                paths = (path_text(path, "view") for path in unsteady_parts(_shown(plays, at)))
                self.noises.update(re.sub(r"\[\d+\]", "[]", path) for path in paths)

    def _parts(
        self, ours: Plays, theirs: Plays, at: Occasion, like: ViewPart | None = None
    ) -> Iterator[ViewPart]:
        """Those that tell the games apart and are `like` that one, or else not known to leak."""
        for part in telling_parts(_shown(ours, at), _shown(theirs, at)):
            known = any(_overlap(part.path, path) for path in self.leaking)
            if _overlap(part.path, like.path) if like else not known:
                yield part


def _overlap(one: Path, other: Path) -> bool:
    """Whether one part lies within the other, whichever items of their lists they are."""
    return all(a == b or type(a) is type(b) is int for a, b in zip(one, other, strict=False))


def _occasions(plays: Plays) -> set[Occasion]:
    return {at for play in plays for at in play.views}


def _shown(plays: Plays, at: Occasion) -> list[bytes]:
    return [play.views[at] for play in plays if at in play.views]


def _leak(twins: TwinGames, part: ViewPart, at: Occasion, ours: Plays, theirs: Plays) -> Leak:
    one, other = (next(play for play in each if at in play.views) for each in (ours, theirs))
    views, games = (one.views[at], other.views[at]), (one.up_to(at), other.up_to(at))
    return Leak(replace(twins, other=twins.other[: at.step + 1]), part, views, games)

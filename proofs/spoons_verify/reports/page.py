"""The verdict as one self-contained HTML page, which also steps through its games."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path
from typing import BinaryIO

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from msgspec import Struct

from spoons_verify.protocol import codec
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.reports import prose
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.frames import Film, frames_of
from spoons_verify.reports.panel import by_player, panel_of, spans
from spoons_verify.reports.verdict import (
    CheckVerdict,
    GameResult,
    GameStatus,
    RecordedMove,
    Subject,
)
from spoons_verify.spool import Spool
from spoons_verify.text import command_line, printable

_ASSETS = Path(__file__).parent / "assets"
_FRAMES_IN_A_BLOCK = 250


def write_page(verdict: CheckVerdict, stream: BinaryIO) -> None:
    template, style, *scripts = (
        (_ASSETS / name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", "table.js", "page.js")
    )
    script = "".join(scripts)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, finalize=_as_text
    )
    environment.filters["with_code"] = _with_code
    reel = _Reel(verdict)
    for piece in environment.from_string(template).generate(
        verdict=verdict,
        outcome=prose.overall_outcome(verdict),
        prose=prose,
        rules=verdict.rules_by_status(),
        rulebook=rulebook(),
        rerun=command_line(verdict.rerun),
        items=reel.items,
        has_items=any(reel.items),
        has_failed=any(subject.failures for subject in verdict.subjects),
        blocks=reel.blocks(),
        style=Markup(style),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    ):
        stream.write(piece.encode())


def _as_text(value: object) -> object:
    return printable(value) if type(value) is str else value


def _with_code(sentence: str) -> Markup:
    shapes = cycle([Markup("{}"), Markup("<code>{}</code>")])
    return Markup().join(map(Markup.format, shapes, spans(sentence)))


class _Item(Struct):
    """A line in the list of games and failures. `film` is the key of its frames."""

    film: str
    label: str
    result: str
    status: GameStatus
    line: int = 0


class _Reel:
    """The list and all frames. Only the games that are still open are held in memory."""

    def __init__(self, verdict: CheckVerdict) -> None:
        self.items: Spool[_Item] = Spool()
        self._frames: Spool[bytes] = Spool()
        self._file, self._keys = 0, count()
        self._open: defaultdict[int, Film] = defaultdict(Film)
        self._first_faults: dict[tuple[int, bool], str] = {}
        for entry in verdict.entries:
            match entry:
                case RecordedMove():
                    self._add(self._film_of(entry.game), self._open[entry.game].frame(entry))
                case Failure():
                    self._fail(entry)
                case GameResult():
                    self._end(entry)
                case Subject():
                    self._end_file(entry)

    def _film_of(self, game: int) -> str:
        return f"{self._file}.{game}"

    def _fail(self, failure: Failure) -> None:
        game = failure.game_number
        film = str(next(self._keys)) if game is None else self._film_of(game)
        for frame in frames_of(failure) if game is None else ():
            self._add(film, frame)
        self._add(film, panel_of(failure))
        label, message = failure.rule, by_player(failure.message, failure)
        if failure.file is not None:
            label, message = prose.where(failure), f"{failure.rule}: {message}"
        if game is not None and game in self._open:
            fault = f"line {failure.line} breaks {message}"
            self._first_faults.setdefault((game, failure.known), fault)
            return
        status: GameStatus = "known" if failure.known else "failed"
        self.items.append(_Item(film, label, message, status, failure.line or 0))

    def _end(self, game: GameResult) -> None:
        self._open.pop(game.number, None)
        fault, known = (self._first_faults.pop((game.number, each), "") for each in (False, True))
        result = fault or known or game.result
        self.items.append(_Item(self._film_of(game.number), game.label, result, game.status))

    def _end_file(self, file: Subject) -> None:
        for number in [*self._open]:
            label = f"{file.name}, game {number}"
            self._end(GameResult(number, label, "not read to its end", "not checked"))
        self._file += 1

    def _add(self, film: str, frame: codec.Json) -> None:
        # Without a `<`, JSON cannot end or alter the script element that holds it.
        self._frames.append(f"{film} ".encode() + codec.encode(frame).replace(b"<", b"\\u003c"))

    def blocks(self) -> Iterator[Markup]:
        frames = iter(self._frames)
        while block := [*islice(frames, _FRAMES_IN_A_BLOCK)]:
            yield Markup(b"\n".join(block).decode())

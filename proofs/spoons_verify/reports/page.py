"""The verdict as one self-contained HTML page, which also steps through its games."""

import base64
import hashlib
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import BinaryIO, Literal

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from msgspec import Struct

from spoons_verify.protocol import codec
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.reports import prose
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.frames import Film, frames_of, message_by_player
from spoons_verify.reports.verdict import CheckVerdict, GameResult, RecordedMove, Subject
from spoons_verify.spool import Spool
from spoons_verify.text import command_line, place, printable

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
        blocks=reel.blocks(),
        style=Markup(style),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    ):
        stream.write(piece.encode())


def _as_text(value: object) -> object:
    return printable(value) if type(value) is str else value


class _Item(Struct):
    """A line in the list of games and failures. `film` is the key of its frames."""

    film: int
    label: str = ""
    result: str = ""
    status: Literal["passed", "failed", "known"] = "passed"


class _Reel:
    """The list and all frames. Only the games that are still open are held in memory."""

    def __init__(self, verdict: CheckVerdict) -> None:
        self.items: Spool[_Item] = Spool()
        self._frames: Spool[bytes] = Spool()
        self._keys = count()
        self._open: dict[int, tuple[_Item, Film]] = {}
        for entry in verdict.entries:
            match entry:
                case RecordedMove():
                    item, film = self._game(entry.game)
                    self._add(item, film.frame(entry))
                case Failure():
                    self._fail(entry)
                case GameResult():
                    self._end(entry.number, entry.label, entry.result)
                case Subject():
                    for number in [*self._open]:
                        self._end(number, f"{entry.name}, game {number}", "not read to its end")

    def _game(self, number: int) -> tuple[_Item, Film]:
        if number not in self._open:
            self._open[number] = _Item(next(self._keys)), Film()
        return self._open[number]

    def _fail(self, failure: Failure) -> None:
        message = message_by_player(failure)
        fault = f"{failure.rule}: {message}"
        if failure.game_number is not None:
            item, film = self._game(failure.game_number)
            item.status, item.result = (
                "failed",
                item.result or f"line {failure.line} breaks {fault}",
            )
            self._add(item, film.failure(failure))
            return
        item = _Item(next(self._keys), failure.rule, message)
        item.status = "known" if failure.known else "failed"
        if failure.file is not None:
            item.label, item.result = place(failure.file, failure.line), fault
        for frame in frames_of(failure):
            self._add(item, frame)
        self.items.append(item)

    def _end(self, number: int, label: str, result: str) -> None:
        item, _ = self._game(number)
        self.items.append(_Item(item.film, label, item.result or result, item.status))
        del self._open[number]

    def _add(self, item: _Item, frame: codec.Json) -> None:
        # Without a `<`, JSON cannot end or alter the script element that holds it.
        self._frames.append(b"%d %s" % (item.film, codec.encode(frame).replace(b"<", b"\\u003c")))

    def blocks(self) -> Iterator[Markup]:
        frames = iter(self._frames)
        while block := [*islice(frames, _FRAMES_IN_A_BLOCK)]:
            yield Markup(b"\n".join(block).decode())

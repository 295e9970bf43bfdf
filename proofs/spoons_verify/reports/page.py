"""One self-contained HTML page that steps through games.

The page is given every state and sentence ready made, and so holds no copy of the rules.
"""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from jinja2 import Environment
from markupsafe import Markup
from msgspec.structs import astuple

from spoons import Deal
from spoons.state import Table, spoons_on_table
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.narration import narrate
from spoons_verify.reports.verdict import Verdict
from spoons_verify.text import printable

_ASSETS = Path(__file__).parent / "assets"


class PageWriter:
    """Frames go to a temporary file as they come, so that memory does not grow with the games."""

    def __init__(self, stream: BinaryIO, title: str) -> None:
        self._stream, self._title = stream, title
        self._spool = TemporaryFile()  # noqa: SIM115 (closed by `finish`)
        self._shown: codec.Json = {}
        self._label: str | None = None
        self._failed = False

    def start_game(self, label: str) -> None:
        self._end_game()
        self._label, self._shown, self._failed = label, {}, False
        self._spool.write(b'<script type="application/json" class="game">{"frames":[')

    def add(
        self, exchange: Exchange | None, line: int | None = None, finding: Finding | None = None
    ) -> None:
        """One frame: the move in words, and only those parts of the table that it changed."""
        request, state = (exchange.request, exchange.after) if exchange else (None, None)
        parts = _parts(state) | {"word": [*map(printable, state.rules.word)]} if state else {}
        frame: codec.Json = {
            "say": narrate(exchange) if exchange else "this failure needs no game",
            "set": {key: value for key, value in parts.items() if self._shown.get(key) != value},
        }
        notes = {
            "line": line,
            "actor": getattr(request, "player", None),
            "round": True if exchange and exchange.events and isinstance(request, Deal) else None,
            "failure": finding and _failure(finding),
        }
        frame |= {key: value for key, value in notes.items() if value is not None}
        self._shown, self._failed = parts, self._failed or finding is not None
        self._spool.write(_inert(frame) + b",")

    def _end_game(self) -> None:
        if self._label is not None:
            facts = _inert({"label": printable(self._label), "failed": self._failed})
            # The null closes the list after its last comma; the page drops it.
            self._spool.write(b"null]," + facts[1:] + b"</script>\n")

    def finish(self) -> None:
        self._end_game()
        template, style, script = (
            (_ASSETS / f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")
        )
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        page = Environment(autoescape=True).from_string(template)
        with self._spool:
            for piece in page.generate(
                title=printable(self._title),
                style=Markup(style),
                script=Markup(script),
                script_digest=digest,
                games=self._spooled(),
            ):
                self._stream.write(piece.encode())

    def _spooled(self) -> Iterator[Markup]:
        self._spool.seek(0)
        return (Markup(game.decode()) for game in self._spool)


def _inert(value: object) -> bytes:
    """JSON that cannot end or alter the script element that holds it."""
    return codec.encode(value).replace(b"<", b"\\u003c")


def _parts(table: Table) -> codec.Json:
    """A state cut into pieces, of which a move changes only a few."""
    seats = {f"seat{position}": astuple(seat) for position, seat in enumerate(table.seats)}
    return seats | {
        "seats": len(seats),
        "phase": table.phase,
        "spoons": table.spoons,
        "free": spoons_on_table(table),
        "out": table.out,
        "stock": table.stock,
        "discard": table.discard,
    }


def _failure(finding: Finding) -> codec.Json:
    expected, actual = finding.shown(2000)
    return {
        "rule": finding.rule,
        "sentence": rulebook()[finding.rule].sentence,
        "message": finding.message,
        "path": finding.path,
        "expected": expected,
        "actual": actual,
        "table": finding.state and _parts(finding.state),
    }


def write_page(verdict: Verdict, stream: BinaryIO) -> None:
    page = PageWriter(stream, "; ".join(subject.summary for subject in verdict.subjects))
    for failure in verdict.failures():
        page.start_game(failure.rule)
        for exchange in failure.game:
            page.add(exchange)
    page.finish()

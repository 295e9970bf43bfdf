"""The flags that correct a reading: applied to a saved one, and written out for the user."""

from typing import Any

from msgspec.structs import replace

from spoons_verify.audit.columns import column_of, naming
from spoons_verify.audit.options import NONE, AuditOptions
from spoons_verify.audit.reading import Reading
from spoons_verify.recognition.notation import Notation
from spoons_verify.text import command_line

_FLAGS = {
    "piles": "--pile",
    "ignored": "--ignore",
    "spoons": "--spoons",
    "all_piles": "--all-piles",
}


def corrected(reading: Reading, options: AuditOptions) -> Reading:
    """Nothing is guessed: each flag changes its own field."""

    def kept(paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(path for path in paths if not _is_under(path, options.ignored))

    reading = replace(
        reading,
        piles=tuple(dict.fromkeys(kept(reading.piles) + options.piles)),
        hands=reading.hands and kept(reading.hands),
        shared=kept(reading.shared),
        loose=tuple(path for path in kept(reading.loose) if path not in options.piles),
        ignored=(
            *(path for path in reading.ignored if path not in options.piles),
            *options.ignored,
        ),
        pack=options.pack or reading.pack,
    )
    if options.spoons == NONE:
        reading = replace(reading, spoons=None, holders=())
    elif options.spoons not in (None, reading.spoons):
        reading = replace(reading, spoons=options.spoons, spoons_counts="amount")
    if options.rank or options.suit:
        reading = replace(reading, cards=_with_fields(reading.cards, options))
    if options.all_piles:
        reading = replace(reading, patience=0, hidden=False)
    return reading.checked()


def _is_under(path: str, ignored: tuple[str, ...]) -> bool:
    column = column_of(path)
    return any(naming(column[:depth], ignored) for depth in range(1, len(column) + 1))


def _with_fields(cards: Notation, options: AuditOptions) -> Notation:
    suit = None if options.suit == NONE else options.suit or cards.suit
    return replace(cards, bare=None, rank=options.rank or cards.rank, suit=suit)


def with_options(options: AuditOptions, more: dict[str, Any]) -> AuditOptions:
    """Those that may be repeated are added to what is there."""
    added = {key: getattr(options, key) + more[key] for key in more.keys() & {"piles", "ignored"}}
    return replace(options, **more | added)


def flags_for(options: dict[str, Any]) -> str:
    words: list[str] = []
    for key, value in options.items():
        for each in value if isinstance(value, tuple) else [value]:
            words += [_FLAGS[key]] if each is True else [_FLAGS[key], each]
    return command_line(words)

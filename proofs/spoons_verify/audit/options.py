"""What the user tells an audit, and how that corrects a saved reading."""

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.audit.columns import column_of, naming
from spoons_verify.audit.reading import Reading

NONE = "none"
"""As the value of `spoons` or `suit`: there is no such key."""


class AuditOptions(Struct, frozen=True):
    """With `all_piles`, the program has no other piles than those that its states show."""

    players: int | None = None
    word: str | None = None
    all_piles: bool = False
    any_shape: bool = False
    game_key: str | None = None

    reading: Reading | None = None
    piles: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    spoons: str | None = None
    rank: str | None = None
    suit: str | None = None
    pack: int | None = None


def corrected(reading: Reading, options: AuditOptions) -> Reading:
    """Nothing is guessed: each flag changes its own field."""

    def kept(paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(path for path in paths if not _is_under(path, options.ignored))

    still_ignored = (path for path in reading.ignored if path not in options.piles)
    reading = replace(
        reading,
        piles=tuple(dict.fromkeys(kept(reading.piles) + options.piles)),
        hands=reading.hands and kept(reading.hands),
        shared=kept(reading.shared),
        loose=tuple(path for path in kept(reading.loose) if path not in options.piles),
        ignored=(*still_ignored, *options.ignored),
        pack=options.pack or reading.pack,
    )
    if options.spoons == NONE:
        reading = replace(reading, spoons=None, holders=())
    elif options.spoons not in (None, reading.spoons):
        reading = replace(reading, spoons=options.spoons, spoons_counts="amount")
    if options.rank or options.suit:
        suit = None if options.suit == NONE else options.suit or reading.cards.suit
        rank = options.rank or reading.cards.rank
        reading = replace(reading, cards=replace(reading.cards, bare=None, rank=rank, suit=suit))
    if options.all_piles:
        reading = replace(reading, patience=0, hidden=False)
    return reading.checked()


def _is_under(path: str, ignored: tuple[str, ...]) -> bool:
    column = column_of(path)
    return any(naming(column[:depth], ignored) for depth in range(1, len(column) + 1))

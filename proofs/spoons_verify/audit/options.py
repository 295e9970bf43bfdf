"""What the user tells an audit."""

from collections.abc import Iterator

from msgspec import Struct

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

    @property
    def own_shape(self) -> bool:
        """Whether the states are said to be in the program's own shape."""
        corrections = (self.piles, self.spoons, self.rank, self.suit, self.pack)
        return bool(self.any_shape or self.reading or any(corrections))

    def paths(self) -> Iterator[str]:
        yield from self.piles
        if self.spoons and self.spoons != NONE:
            yield self.spoons

"""What the user tells an audit."""

from msgspec import Struct


class Settings(Struct, frozen=True):
    """With `all_piles`, the program has no other piles than those that its states show."""

    players: int | None = None
    word: str | None = None
    all_piles: bool = False
    any_shape: bool = False
    ignored: tuple[str, ...] = ()
    game_key: str | None = None

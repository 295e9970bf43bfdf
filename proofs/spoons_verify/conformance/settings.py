"""What a run of the kit is asked to do, with the defaults."""

from collections.abc import Collection, Sequence

from msgspec import Struct


class Settings(Struct, frozen=True):
    command: Sequence[str]
    seed: int = 0
    steps: int = 100_000
    timeout: float = 4.0
    shrink_time: float = 7.0
    known: Collection[str] = ()
    replay_file: str | None = None

"""What a run of the kit is asked to do, with the defaults."""

import os
from collections.abc import Collection, Sequence

from msgspec import Struct

from spoons_verify.play.shrinking.budget import STEPS, Budget


class RunOptions(Struct, frozen=True):
    command: Sequence[str]
    seed: int = 0
    steps: int = 100_000
    timeout: float = 4.0
    shrink_time: float | None = None
    shrink_steps: int = STEPS
    known: Collection[str] = ()
    known_file: str | None = None
    replay_file: str | None = None
    save: str | None = None
    strict: bool = False

    @property
    def inputs(self) -> list[str | None]:
        """The files that no report may overwrite."""
        return [self.replay_file, self.known_file, *filter(os.path.isfile, self.command)]

    def budget(self) -> Budget:
        """A fresh one for shrinking, whose clock starts now."""
        return Budget(self.shrink_steps, self.shrink_time)

    def as_command(self, *, replay: str | None = None, save: str | None = None) -> list[str]:
        """The words that make this run again, or that replay one file in the same way."""
        usual, words = RunOptions(()), ["spoons", "conform"]
        if replay := replay or self.replay_file:
            words += ["--replay", replay]
        else:
            words += ["--seed", str(self.seed)]
            words += ["--steps", str(self.steps)] if self.steps != usual.steps else []
        words += ["--save", save] if save else []
        words += ["--known-failures", self.known_file] if self.known_file else []
        words += ["--timeout", f"{self.timeout:g}"] if self.timeout != usual.timeout else []
        words += ["--strict"] if self.strict else []
        return [*words, "--", *self.command]

"""A scripted game, with what it needs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spoons import Rules
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.script import Script

Writer = Callable[[Script], None]


class Scenario(Struct, frozen=True):
    """`players` and `word` are for its vector. `option` is the one option that changes how it goes.

    It is about the option values `under`, the `feature` and the avoidable `situation`, where it
    has them, and is not played without.
    """

    write: Writer
    players: int
    word: str
    option: str | None
    under: Mapping[str, str]
    feature: str | None
    situation: str | None

    @property
    def vector(self) -> Rules:
        """Made when it is asked for, so that a faulty engine does not fail at import."""
        return Rules(self.players, self.word)

    @property
    def name(self) -> str:
        return self.write.__name__

    def suits(self, capabilities: Capabilities) -> bool:
        supported = (v in capabilities.supports.get(name, (v,)) for name, v in self.under.items())
        offered = self.feature is None or self.feature in capabilities.features
        return offered and self.situation not in capabilities.avoid and all(supported)

    def variants(self, rules: Rules, values: Mapping[str, Sequence[Any]]) -> Iterator[Rules]:
        """The rules as the scenario needs them, once for each of the `values` of its option."""
        rules = replace(rules, **self.under)
        if self.option is None:
            yield rules
        else:
            yield from (replace(rules, **{self.option: value}) for value in values[self.option])


class Scenarios(list[Scenario]):
    def add(
        self,
        players: int,
        word: str = "SPOONS",
        *,
        option: str | None = None,
        feature: str | None = None,
        situation: str | None = None,
        **under: str,
    ) -> Callable[[Writer], Writer]:
        def register(write: Writer) -> Writer:
            self.append(Scenario(write, players, word, option, under, feature, situation))
            return write

        return register

"""A scripted game, with what it needs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spoons import Rules
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.script import Script
from spoons_verify.protocol.options import OPTIONS

Writer = Callable[[Script], None]


class Scenario(Struct, frozen=True):
    """`players` and `word` are for its vector. `option` is the one option that changes how it goes.

    It is about the option values `under`, the `feature` and the avoidable `situation`, where it
    has them, and is not played without.
    """

    write: Writer
    name: str
    under: Mapping[str, str]
    players: int
    word: str = "SPOONS"
    option: str | None = None
    feature: str | None = None
    situation: str | None = None

    def suits(self, capabilities: Capabilities) -> bool:
        supported = (v in capabilities.supports.get(name, (v,)) for name, v in self.under.items())
        offered = self.feature is None or self.feature in capabilities.features
        return offered and self.situation not in capabilities.avoid and all(supported)

    def variants(self, rules: Rules, values: Mapping[str, Sequence[Any]]) -> list[Rules]:
        """The rules as the scenario needs them, once for each of the `values` of its option."""
        choices = [{self.option: value} for value in values[self.option]] if self.option else [{}]
        return [replace(rules, **self.under, **choice) for choice in choices]


class Scenarios(list[Scenario]):
    def add(self, *table: Any, **needs: Any) -> Callable[[Writer], Writer]:
        under = {name: needs.pop(name) for name in OPTIONS if name in needs}

        def register(write: Writer) -> Writer:
            self.append(Scenario(write, write.__name__, under, *table, **needs))
            return write

        return register

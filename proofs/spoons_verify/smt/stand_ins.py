"""All that is replaced in the engine while it runs on symbolic values. This is trusted code."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from spoons import arguments, cards
from spoons_verify.logic import all_of, any_of, size, truth
from spoons_verify.logic.piles import Pile, Sorted
from spoons_verify.logic.terms import Int, Symbol

BUILTINS: dict[str, Callable[[Any], object]] = {
    # The real ones must give plain values.
    "len": size,
    "bool": truth,
    # The real ones would branch at each seat, each card or each permutation.
    "any": lambda values: any_of(map(truth, values)),
    "all": lambda values: all_of(map(truth, values)),
    "sorted": Sorted,
}


def _door_checks() -> dict[object, object]:
    """The checks on arguments let through a proxy of the right kind, and see all else as before."""
    check_integer, check_card = arguments.check_integer, arguments.check_card
    checked_pile = arguments.checked_pile

    def is_card(value: object) -> bool:
        return isinstance(value, Symbol) and value.values == cards.DECK and bool(value)

    return {
        check_integer: lambda name, value: isinstance(value, Int) or check_integer(name, value),
        check_card: lambda value: is_card(value) or check_card(value),
        checked_pile: lambda name, pile: (
            pile if isinstance(pile, Pile) else checked_pile(name, pile)
        ),
    }


@contextmanager
def stand_ins() -> Iterator[None]:
    """Put the stand-ins into each of the engine's modules for the time of the block."""
    replaced = _door_checks()
    with ExitStack() as stack:
        for module in engine_modules():
            names: dict[str, object] = {k: v for k, v in BUILTINS.items() if k not in vars(module)}
            for name, value in vars(module).items():
                if hasattr(value, "cache_info"):  # A proxy cannot be hashed, so nothing is cached.
                    names[name] = value.__wrapped__
                elif callable(value) and value in replaced:
                    names[name] = replaced[value]
            stack.enter_context(patch.dict(vars(module), names))
        yield


def engine_modules() -> list[Any]:
    return [module for name, module in sys.modules.items() if name.startswith("spoons.")]

"""Type annotations as data: what a symbolic input is built from, and a result is held to."""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints

from msgspec import Meta, Struct

from spoons import Card
from spoons_verify.logic.connectives import Truth, all_of
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.symbols import LETTERS, Symbol, Values
from spoons_verify.logic.terms import Bool, Int


class Kind(Struct, frozen=True):
    """`form` is int, bool, str, card, choice, optional, tuple, record, or other for all else."""

    form: str
    item: "Kind | None" = None
    values: Values = ()
    records: tuple[type[Struct], ...] = ()

    def __str__(self) -> str:
        match self.form:
            case "optional":
                return f"{self.item}?"
            case "tuple":
                return f"[{self.item}]"
            case "choice" | "record" | "other":
                return "|".join(self.values or (record.__name__ for record in self.records))
        return self.form


CARD, NUMBER, TRUTH = Kind("card"), Kind("int"), Kind("bool")
CARDS = Kind("tuple", CARD)


def kind_of(annotation: object) -> Kind:
    origin, parts = get_origin(annotation), get_args(annotation)
    if annotation == Card:
        return CARD
    if annotation in (int, bool, str):
        return Kind(getattr(annotation, "__name__", ""))
    if origin is Annotated and all(map(_only_describes, parts[1:])):
        return kind_of(parts[0])
    if origin is Literal and all(type(part) is str and part for part in parts):
        return Kind("choice", values=parts)
    if origin is tuple and parts[1:] == (...,):
        return Kind("tuple", kind_of(parts[0]))
    members = parts if origin in (Union, UnionType) else (annotation,)
    if members[1:] == (NoneType,):
        return Kind("optional", kind_of(members[0]))
    records = tuple(each for each in members if isinstance(each, type) and issubclass(each, Struct))
    if len(records) == len(members):
        return Kind("record", records=records)
    return Kind("other", values=(str(annotation),))


def _only_describes(note: object) -> bool:
    """A constraint would make the codec turn away values that the proofs allow."""
    return not isinstance(note, Meta) or note == Meta(description=note.description)


@cache
def fields_of(record: type[Struct]) -> dict[str, Kind]:
    hints = get_type_hints(record, include_extras=True)
    return {name: kind_of(hints[name]) for name in record.__struct_fields__}


def has_kind(value: object, kind: Kind, deck: Values) -> Truth:
    """Whether the value is of exactly that type, all the way down, and so cannot be changed."""

    def fits(value: object, kind: Kind | None) -> Truth:
        assert kind
        match kind.form:
            case "int" | "bool":
                return type(value) in ((int, Int) if kind.form == "int" else (bool, Bool))
            case "str":
                return type(value) is str or _is(value, Pile, LETTERS) or _present(value, LETTERS)
            case "card" | "choice":
                values = kind.values or deck
                return value in values if type(value) is str else _present(value, values)
            case "optional":
                if isinstance(value, Symbol):
                    value = Symbol(value.text, value.values)
                return value is None or fits(value, kind.item)
            case "tuple" if type(value) is tuple:
                return all_of(fits(item, kind.item) for item in value)
            case "tuple":
                items = {"card": deck, "int": None}
                return str(kind.item) in items and _is(value, Pile, items[str(kind.item)])
            case "record" if isinstance(value, Struct) and type(value) in kind.records:
                fields = fields_of(type(value)).items()
                parts = (fits(getattr(value, name), field) for name, field in fields)
                return value.__struct_config__.frozen and all_of(parts)
        return False

    return fits(value, kind)


def _is(value: object, proxy: type[Pile | Symbol], values: Values | None) -> bool:
    return isinstance(value, proxy) and value.values == values


def _present(value: object, values: Values) -> Truth:
    return isinstance(value, Symbol) and value.values == values and value.present

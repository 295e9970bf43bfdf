"""A deal and a reshuffle that leave the shuffling to the program."""

from msgspec import Struct


class OwnDeal(Struct, frozen=True, tag="deal"):
    """A deal without its `deck`."""


class OwnReshuffle(Struct, frozen=True, tag="reshuffle"):
    """A reshuffle without its `order`."""


OwnShuffle = OwnDeal | OwnReshuffle

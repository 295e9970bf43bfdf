"""The rules of the card game Spoons, as an immutable state machine.

`new_game` gives the first state and `step` each next one. A name in brackets, such as
[grab.first], is a rule of `spec/rules.md`. Only what this module exports is public.
"""

from spoons.actions import Action, Deal, Draw, Grab, Leave, Move, Pass, Reshuffle
from spoons.cards import DECK, Card, four_of_a_kind
from spoons.dealing import new_game
from spoons.events import (
    Dealt,
    Discarded,
    Drew,
    Eliminated,
    Event,
    FalseGrab,
    GameWon,
    LetterGiven,
    Passed,
    Reshuffled,
    SpoonRemoved,
    SpoonTaken,
    StockExhausted,
)
from spoons.machine import can_reshuffle, legal_moves, step
from spoons.refusals import IllegalAction
from spoons.rules import BadRules, Rules
from spoons.state import Seat, State, Step
from spoons.views import (
    HiddenDiscard,
    HiddenDraw,
    HiddenGrab,
    HiddenPass,
    SeatView,
    SeenEvent,
    View,
    view,
    view_events,
)

__all__ = [
    "DECK",
    "Action",
    "BadRules",
    "Card",
    "Deal",
    "Dealt",
    "Discarded",
    "Draw",
    "Drew",
    "Eliminated",
    "Event",
    "FalseGrab",
    "GameWon",
    "Grab",
    "HiddenDiscard",
    "HiddenDraw",
    "HiddenGrab",
    "HiddenPass",
    "IllegalAction",
    "Leave",
    "LetterGiven",
    "Move",
    "Pass",
    "Passed",
    "Reshuffle",
    "Reshuffled",
    "Rules",
    "Seat",
    "SeatView",
    "SeenEvent",
    "SpoonRemoved",
    "SpoonTaken",
    "State",
    "Step",
    "StockExhausted",
    "View",
    "can_reshuffle",
    "four_of_a_kind",
    "legal_moves",
    "new_game",
    "step",
    "view",
    "view_events",
]

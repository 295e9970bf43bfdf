"""Matches exhaustively on the public unions of release 1, so none may grow. Never edit it."""

from typing import assert_never

import spoons as s


def move(it: s.Move) -> int:
    match it:
        case s.Draw(player) | s.Pass(player, _) | s.Grab(player):
            return player
        case _:
            assert_never(it)


def action(it: s.Action) -> int:
    match it:
        case s.Deal(cards) | s.Reshuffle(cards):
            return len(cards)
        case s.Draw() | s.Pass() | s.Grab():
            return move(it)
        case _:
            assert_never(it)


def event(it: s.Event) -> str:
    match it:
        case s.Drew(_, card) | s.Passed(_, _, card) | s.Discarded(_, card):
            return card
        case s.Dealt() | s.StockExhausted() | s.Reshuffled():
            return "stock"
        case s.SpoonTaken() | s.FalseGrab() | s.SpoonRemoved():
            return "spoon"
        case s.LetterGiven() | s.Eliminated() | s.GameWon():
            return "score"
        case _:
            assert_never(it)


def seen(it: s.SeenEvent) -> str:
    match it:
        case s.HiddenDraw() | s.HiddenPass() | s.HiddenDiscard() | s.HiddenGrab():
            return "hidden"
        case _:
            return event(it)


def phase(state: s.State) -> bool:
    match state.phase:
        case "deal" | "play":
            return False
        case "over":
            return True
        case _:
            assert_never(state.phase)


state = s.new_game(s.Rules(2, "X"))
for each in s.Deal(s.DECK), s.Draw(0), s.Pass(0, "3C"), s.Grab(1):
    result = s.step(state, each)
    state = result.state
    print(action(each), *map(event, result.events), *map(seen, s.view_events(result.events, 1)))
print(phase(state), [move(each) for each in s.legal_moves(state, 0)])

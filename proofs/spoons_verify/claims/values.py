"""The values that `spec/` fixes, written out again so that no claim borrows one from the engine.

The theorem `values_are_the_specs` says that the engine's are the same.
"""

RANKS, SUITS = "A23456789TJQK", "CDHS"
DECK = tuple(rank + suit for rank in RANKS for suit in SUITS)
HAND_SIZE = 4
DEALER = 0
PLAYER_COUNTS = range(2, 13)
WORD_LENGTHS = range(1, 33)
PHASES = ("deal", "play", "over")

DEFAULT_WORD = "SPOONS"

OPTIONS = {
    "false_grab": ("own_hand", "any_hand"),
    "next_dealer": ("left", "same"),
    "early_grab": ("loses", "refused"),
    "discards": ("pile", "stock"),
    "reshuffle": ("when_empty", "when_no_four"),
}
"""The first value of each is its default."""

RULE_OF_REFUSAL = {
    "game_over": "game.over",
    "round_in_progress": "round.phases",
    "not_dealt": "round.phases",
    "unknown_player": "refusal.player",
    "player_out": "refusal.player",
    "bad_deck": "deal.deck",
    "already_looking": "draw.single",
    "stock_empty": "draw.stock",
    "nothing_waiting": "draw.queue",
    "nothing_drawn": "pass.choice",
    "card_not_held": "pass.choice",
    "stock_not_empty": "reshuffle.when",
    "discard_empty": "reshuffle.when",
    "four_in_hand": "reshuffle.no_four",
    "bad_order": "reshuffle.order",
    "already_has_spoon": "grab.once",
    "too_early": "grab.too_early",
}

# Each record by its name in Python: its `type` on the wire, if any, and its fields in order.
ACTIONS = {
    "Deal": "deal{deck: [card]}",
    "Reshuffle": "reshuffle{order: [card]}",
    "Draw": "draw{player: int}",
    "Pass": "pass{player: int, card: card}",
    "Grab": "grab{player: int}",
}
MOVES = ("Draw", "Pass", "Grab")
EVENTS = {
    "Dealt": "dealt{dealer: int}",
    "Drew": "drew{player: int, card: card}",
    "StockExhausted": "stock_exhausted{}",
    "Passed": "passed{player: int, to: int, card: card}",
    "Discarded": "discarded{player: int, card: card}",
    "Reshuffled": "reshuffled{count: int}",
    "SpoonTaken": "spoon_taken{player: int}",
    "FalseGrab": "false_grab{player: int}",
    "LetterGiven": "letter_given{player: int, letter: str}",
    "Eliminated": "eliminated{player: int}",
    "SpoonRemoved": "spoon_removed{remaining: int}",
    "GameWon": "game_won{player: int}",
}
HIDDEN_EVENTS = {
    "HiddenDraw": "hidden_draw{player: int}",
    "HiddenPass": "hidden_pass{player: int, to: int}",
    "HiddenDiscard": "hidden_discard{player: int}",
    "HiddenGrab": "hidden_grab{}",
}
OTHER_RECORDS = {
    "Leave": "leave{player: int}",
    "Seat": "{player: int, letters: int, hand: [card], drawn: card?, waiting: [card], spoon: bool}",
    "State": (
        "{phase: deal|play|over, spoons: int, out: [int], seats: [Seat], stock: [card], "
        "discard: [card], rules: Rules}"
    ),
    "Step": f"{{state: State, events: [{'|'.join(EVENTS)}]}}",
    "SeatView": "{player: int, letters: int, hand_size: int, looking: bool, waiting_size: int}",
    "View": (
        "{player: int, hand: [card], drawn: card?, spoon: bool, rules: Rules, "
        "phase: deal|play|over, seats: [SeatView], out: [int], stock_size: int, "
        "discard_size: int, spoons_on_table: int}"
    ),
}

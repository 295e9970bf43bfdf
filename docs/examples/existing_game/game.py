"""A game of Spoons as one might write it for a terminal, knowing nothing of the specification."""

import random
from typing import NamedTuple

RANKS = ["Ace", *map(str, range(2, 11)), "Jack", "Queen", "King"]
SUITS = ["Clubs", "Diamonds", "Hearts", "Spades"]
WORD = "SPOONS"


class Card(NamedTuple):
    rank: str
    suit: str


def full_deck():
    return [Card(rank, suit) for rank in RANKS for suit in SUITS]


def has_four(player):
    return len({card.rank for card in player.cards}) == 1


class Player:
    def __init__(self, number):
        self.number = number
        self.cards = []
        self.score = ""
        self.has_spoon = False


class Game:
    """The players take turns, from the dealer on. One card at a time goes round the table."""

    def __init__(self, count):
        self.players = [Player(number) for number in range(count)]
        self.losers = []
        self.over = False
        self.spoons = count - 1
        self.new_round()

    def new_round(self):
        self.deck, self.trash = full_deck(), []
        random.shuffle(self.deck)
        for player in self.players:
            player.cards, self.deck = self.deck[-4:], self.deck[:-4]
            player.has_spoon = False
        self.turn, self.incoming, self.picked_up = 0, None, None

    def pick_up(self):
        if self.turn > 0:
            self.picked_up, self.incoming = self.incoming, None
            return
        if not self.deck:
            self.deck, self.trash = self.trash, []
            random.shuffle(self.deck)
        self.picked_up = self.deck.pop()

    def put_down(self, card):
        player = self.players[self.turn]
        cards = player.cards
        cards.append(self.picked_up)
        cards.remove(card)
        self.picked_up, self.turn = None, (self.turn + 1) % len(self.players)
        if self.turn == 0:
            self.trash.append(card)
        else:
            self.incoming = card
        if has_four(player):
            self.grab(player)

    def grab(self, player):
        race_is_on = any(other.has_spoon for other in self.players)
        if not race_is_on and not has_four(player):
            return  # Too early, so nothing happens.
        player.has_spoon = True
        slow = [other for other in self.players if not other.has_spoon]
        if len(slow) == 1:
            self.end_round(slow[0])

    def end_round(self, loser):
        loser.score += WORD[len(loser.score)]
        self.players.append(self.players.pop(0))
        if loser.score == WORD:
            self.players.remove(loser)
            self.losers.append(loser)
            self.spoons -= 1
        self.over = len(self.players) == 1
        if not self.over:  # The last round stays on the table, for all to see.
            self.new_round()

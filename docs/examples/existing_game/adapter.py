import json
import sys

from game import Game, full_deck

HELLO = {"protocol": 1, "name": "existing-game", "features": ["shuffles", "arrange"]}
HELLO["supports"] = {"word": ["SPOONS"], "false_grab": ["own_hand"], "next_dealer": ["left"]}
HELLO["avoid"] = ["refusals", "false_grabs", "queues", "stealth", "leftovers"]
HELLO["unasked"] = ["grabs"]
NAME = {card: card.rank.replace("10", "T")[0] + card.suit[0] for card in full_deck()}
CARD = {name: card for card, name in NAME.items()}


def seat(game, player):
    to_play = game.players.index(player) == game.turn
    fields = {"player": player.number, "letters": len(player.score), "spoon": player.has_spoon}
    fields["hand"] = [NAME[card] for card in player.cards]
    fields["drawn"] = NAME[game.picked_up] if to_play and game.picked_up else None
    return fields | {"waiting": [NAME[game.incoming]] if to_play and game.incoming else []}


def state(game):
    fields = {"phase": "over" if game.over else "play", "spoons": game.spoons}
    fields["out"] = [player.number for player in game.losers]
    fields["seats"] = [seat(game, player) for player in game.players]
    fields["stock"] = [NAME[card] for card in reversed(game.deck)]  # The game draws from the end.
    return fields | {"discard": [NAME[card] for card in game.trash]}


def arrange(game, wanted):
    game.deck = [CARD[name] for name in reversed(wanted["stock"])]
    game.picked_up = CARD.get(wanted["seats"][game.turn]["drawn"])
    for player, seat in zip(game.players, wanted["seats"], strict=True):
        player.cards = [CARD[name] for name in seat["hand"]]


for request in map(json.loads, sys.stdin):
    match request:
        case {"op": "new", "rules": rules}:
            game = Game(rules["players"])
        case {"op": "arrange", "state": wanted}:
            arrange(game, wanted)
        case {"action": {"type": "draw"}}:
            game.pick_up()
        case {"action": {"type": "pass", "card": name}}:
            game.put_down(CARD[name])
        case {"action": {"type": "grab", "player": number}}:
            game.grab(next(player for player in game.players if player.number == number))
    reply = HELLO if request["op"] == "hello" else {"state": state(game)}
    print(json.dumps({"id": request["id"], **reply}), flush=True)

"""A table of Spoons in asyncio, played by bots. Queues stand in for the network.

python docs/examples/table.py game.jsonl
spoons replay --strict --require-finished game.jsonl
"""

import asyncio
import json
import sys
from pathlib import Path
from random import Random, SystemRandom
from typing import TextIO

import spoons
from spoons import Action, Deal, Draw, Grab, IllegalAction, Leave, Move, Pass, Rules, Step, View
from spoons_verify.server import Recorder, due_shuffle, read_action, read_view, to_json


class Table:
    def __init__(self, rules: Rules, log: TextIO, random: Random) -> None:
        self.state = spoons.new_game(rules)
        self.round = 0
        self.saved = to_json(self.state)
        self.connections = {player: asyncio.Queue[str]() for player in range(rules.players)}
        self._lock, self._random = asyncio.Lock(), random
        self._recorder = Recorder(log, self.state)

    async def start(self) -> None:
        async with self._lock:
            await self._shuffle_if_due()

    async def receive(self, player: int, text: str) -> None:
        """A message from the player's own connection."""
        message = json.loads(text)
        move, round = read_action(message["move"]), message["round"]
        if not isinstance(move, Move) or move.player != player or type(round) is not int:
            raise ValueError("a player may send only their own move, with its round")
        async with self._lock:
            if round != self.round:
                self._recorder.refused(move, "late", self.state, round=round)
            else:
                await self._apply(move, round)

    async def disconnect(self, player: int) -> None:
        async with self._lock:
            del self.connections[player]
            await self._apply(Leave(player))

    async def _apply(self, action: Action | Leave, round: int | None = None) -> None:
        try:
            step = spoons.step(self.state, action)
        except IllegalAction as refusal:
            self._recorder.refused(action, refusal.code, self.state, round=round)
            return
        await self._save(step)
        self.state = step.state
        self.round += isinstance(action, Deal)
        self._recorder.accepted(action, step, round=round)
        self._tell_everyone(step)
        await self._shuffle_if_due()

    async def _shuffle_if_due(self) -> None:
        if shuffle := due_shuffle(self.state, self._random):
            await self._apply(shuffle)

    async def _save(self, step: Step) -> None:
        """Stands for a database. Other tasks run while it waits, which is why there is a lock."""
        await asyncio.sleep(0)
        self.saved = to_json(step.state)

    def _tell_everyone(self, step: Step) -> None:
        for player, connection in self.connections.items():
            message = {
                "round": self.round,
                "view": spoons.view(step.state, player),
                "events": spoons.view_events(step.events, player),
            }
            self._recorder.sent(player, message)
            connection.put_nowait(to_json(message))


async def bot(table: Table, player: int, random: Random, quits_in: int | None) -> None:
    """Plays from its messages alone, over a connection that lags."""
    connection = table.connections[player]
    while True:
        text = await connection.get()
        if not connection.empty():
            continue
        message = json.loads(text)
        view = read_view(message["view"])
        if view.phase == "over" or player in view.out:
            return
        if message["round"] == quits_in and view.drawn:
            await table.disconnect(player)
            return
        if move := choose(view, random):
            for _ in range(random.randrange(4)):
                await asyncio.sleep(0)
            await table.receive(player, to_json({"round": message["round"], "move": move}))


def choose(view: View, random: Random) -> Move | None:
    if view.phase != "play":
        return None
    spoon_is_gone = view.spoons_on_table < len(view.seats) - 1
    if not view.spoon and (spoon_is_gone or spoons.four_of_a_kind(view.hand)):
        return Grab(view.player)
    if view.drawn:
        cards = random.sample([*view.hand, view.drawn], 5)
        ranks = [card[0] for card in cards]
        whim = random.random() < 0.05  # Or two bots could hoard one rank for ever.
        return Pass(view.player, cards[0] if whim else min(cards, key=lambda c: ranks.count(c[0])))
    own = next(seat for seat in view.seats if seat.player == view.player)
    can_draw = view.stock_size if own is view.seats[0] else own.waiting_size
    return Draw(view.player) if can_draw else None


async def play(rules: Rules, log: TextIO, random: Random, seconds: float = 60) -> Table:
    """One game, which player 1 quits in its second round. A table that hangs is given up."""
    table = Table(rules, log, random)
    bots = [
        asyncio.create_task(bot(table, player, random, quits_in=2 if player == 1 else None))
        for player in table.connections
    ]
    await table.start()
    done, _ = await asyncio.wait(bots, timeout=seconds, return_when=asyncio.FIRST_EXCEPTION)
    for task in done:
        task.result()
    return table


if __name__ == "__main__":
    with Path(sys.argv[1]).open("w", encoding="utf-8") as file:
        state = asyncio.run(play(Rules(players=4, word="NO"), file, SystemRandom())).state
    print(f"player {state.seats[0].player} wins" if state.phase == "over" else "the table hung")

"""The commands that write and read logs, at two sizes."""

import json
import sys
from itertools import islice
from pathlib import Path

from spoons.cards import RANKS, SUITS
from tests.benchmarks.measure import SPOONS, Row, cost, in_turn, last_release, within

BARE_REPLAY = Path(__file__).with_name("bare_replay.py")

_RANKS = ["Ace", *map(str, range(2, 11)), "Jack", "Queen", "King"]
_SUITS = ["Clubs", "Diamonds", "Hearts", "Spades"]


def growth(work, few, many, size):
    times = many.seconds / few.seconds
    measured = (
        f"{times:.1f} times the time for {size:.1f} times the lines; "
        f"{few.megabytes:.0f} MB, then {many.megabytes:.0f} MB"
    )
    met = times <= 1.2 * size and many.megabytes <= 1.1 * few.megabytes
    return Row(work, measured, "linear time; level memory", met)


def lines_in(log):
    with log.open("rb") as lines:
        return sum(1 for _ in lines)


def files(folder):
    logs = {games: folder / f"{games}.jsonl" for games in (5, 50)}
    simulate = SPOONS, "simulate", "--seed", 0, "--games"
    costs = in_turn(*([*simulate, games, "--out", log] for games, log in logs.items()), runs=2)
    short, long = map(lines_in, logs.values())
    yield growth("`simulate`, 5 and 50 games", *costs, long / short)
    checks = ([SPOONS, check, log] for check in ("replay", "audit") for log in logs.values())
    baselines = [sys.executable, BARE_REPLAY, logs[50]], [*last_release(folder), "replay", logs[50]]
    short_replay, replay, short_audit, audit, bare, then = in_turn(*checks, *baselines)
    yield growth("`replay`, 5 and 50 games", short_replay, replay, long / short)
    work = f"`replay` of {long:,} lines"
    yield within(1.7, work, replay.seconds, "decoding and stepping", bare.seconds)
    yield within(1, work, replay.seconds, "the last release", then.seconds)
    yield growth("Strict `audit`, 5 and 50 games", short_audit, audit, long / short)
    yield within(2, "Strict `audit` of 50 games", audit.seconds, "`replay`", replay.seconds)


def own_shape(folder):
    trace, reading = folder / "trace.jsonl", folder / "reading.json"
    cost(SPOONS, "simulate", "--seed", 0, "--games", 50, "--out", trace, runs=1)
    logs = {size: folder / f"{size}.log" for size in (5_000, 50_000)}
    for size, log in logs.items():
        with trace.open("rb") as lines, log.open("w") as out:
            states = (json.loads(line)["state"] for line in lines)
            for state in islice((each for each in states if each["phase"] == "play"), size):
                print(json.dumps(in_other_words(state)), file=out)
        assert lines_in(log) == size
    commands = ([SPOONS, "audit", "--save-reading", reading, log] for log in logs.values())
    work = "`audit` of a program's own shape, 5,000 and 50,000 states"
    yield growth(work, *in_turn(*commands, runs=2), 10)
    cut_to(trace, logs[50_000].stat().st_size)
    commands = ([SPOONS, "audit", "--reading", reading, log] for log in logs.values())
    few, many, replay = in_turn(*commands, [SPOONS, "replay", trace])
    yield growth("The same with `--reading`", few, many, 10)
    work = "`audit --reading` of 50,000 states"
    yield within(2, work, many.seconds, "`replay` of as many bytes", replay.seconds)


def cut_to(trace, size):
    whole = trace.read_bytes()
    trace.write_bytes(whole[: whole.index(b"\n", size) + 1])


def in_other_words(state):
    def named(cards):
        return [
            f"{_RANKS[RANKS.index(rank)]} of {_SUITS[SUITS.index(suit)]}" for rank, suit in cards
        ]

    players = [
        {
            "name": f"Player {seat['player']}",
            "cards": named(filter(None, [*seat["hand"], seat["drawn"]])),
            "inbox": named(seat["waiting"]),
        }
        for seat in state["seats"]
    ]
    return {"deck": named(state["stock"]), "trash": named(state["discard"]), "players": players}

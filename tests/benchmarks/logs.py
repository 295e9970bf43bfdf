"""The commands that write and read logs, at two sizes."""

import json
from itertools import islice

from spoons.cards import RANKS, SUITS
from tests.benchmarks.measure import FIRST_RELEASE, SPOONS, Row, cost, first_release, in_turn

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
    logs = {games: folder / f"{games}.jsonl" for games in (10, 100)}
    simulate = SPOONS, "simulate", "--seed", 0, "--games"
    costs = in_turn(*([*simulate, games, "--out", log] for games, log in logs.items()), runs=2)
    short, long = map(lines_in, logs.values())
    yield growth("`simulate`, 10 and 100 games", *costs, long / short)
    checks = ([SPOONS, check, log] for check in ("replay", "audit") for log in logs.values())
    baseline = [*first_release(folder), "replay", logs[100]]
    short_replay, replay, short_audit, audit, first = in_turn(*checks, baseline, runs=5)
    yield growth("`replay`, 10 and 100 games", short_replay, replay, long / short)
    rate = long / replay.seconds
    measured = f"{rate:,.0f} moves/s; at commit {FIRST_RELEASE} {long / first.seconds:,.0f}"
    yield Row("`replay` with states", measured, "50,000", rate >= 50_000)
    yield growth("Strict `audit`, 10 and 100 games", short_audit, audit, long / short)
    times = audit.seconds / replay.seconds
    measured = f"{audit.seconds:.1f} s; `replay` {replay.seconds:.1f} s: {times:.2f} times"
    yield Row("Strict `audit` of 100 games", measured, "2 times", times <= 2)


def own_shape(folder):
    trace = folder / "trace.jsonl"
    cost(SPOONS, "simulate", "--seed", 0, "--games", 50, "--out", trace, runs=1)
    logs = {size: folder / f"{size}.log" for size in (5_000, 50_000)}
    for size, log in logs.items():
        with trace.open("rb") as lines, log.open("w") as out:
            states = (json.loads(line)["state"] for line in lines)
            for state in islice((each for each in states if each["phase"] == "play"), size):
                print(json.dumps(in_other_words(state)), file=out)
        assert lines_in(log) == size
    costs = in_turn(*([SPOONS, "audit", log] for log in logs.values()), runs=2)
    yield growth("`audit` of a program's own shape, 5,000 and 50,000 states", *costs, 10)


def in_other_words(state):
    def named(cards):
        return [
            f"{_RANKS[RANKS.index(rank)]} of {_SUITS[SUITS.index(suit)]}" for rank, suit in cards
        ]

    players = [
        {
            "name": f"Player {seat['player']}",
            "cards": named(seat["hand"] + [seat["drawn"]] * bool(seat["drawn"])),
            "inbox": named(seat["waiting"]),
        }
        for seat in state["seats"]
    ]
    return {"deck": named(state["stock"]), "trash": named(state["discard"]), "players": players}

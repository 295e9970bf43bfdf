"""The table of docs/servers.md passes, and fails under the right rule with each fault put in."""

import asyncio
import io
import subprocess
import sys
from contextlib import suppress
from random import Random

import pytest

from spoons import Rules
from tests.support.commands import ROOT, in_process
from tests.support.logs import replayed

EXAMPLE = ROOT / "docs/examples/table.py"
SOURCE = EXAMPLE.read_text("utf-8")
FLAGS = "--strict", "--require-finished"


def log_of(source, seed, seconds=60, crashes=()):
    program, log = {"__name__": "table"}, io.StringIO()
    exec(source, program)
    with suppress(*crashes):
        asyncio.run(program["play"](Rules(3, "NO"), log, Random(seed), seconds))
    return log.getvalue()


@pytest.mark.slow
def test_the_table_passes_twenty_runs_out_of_twenty(tmp_path):
    results = [replayed(tmp_path, log_of(SOURCE, seed), *FLAGS) for seed in range(20)]
    assert [result.returncode for result in results] == [0] * 20
    for seen in ("late_moves", "reshuffles", "messages_checked", "eliminations"):
        assert sum(result.counts[seen] for result in results) > 0


VIEW = '"view": spoons.view(step.state, player),'
LOCK = 'its round")\n        async with self._lock:\n'
STEP = "step = spoons.step(self.state, action)\n"
CARD_RULES = {"pass.choice", "pass.left", "pass.discard", "queue.order"}


def read_before_the_lock(condition):
    """Such moves are applied to the state as it was when they arrived."""
    stale = f"if round == arrived[1] and {condition}: self.state, self.round = arrived"
    early = LOCK.replace("async with", "arrived = self.state, self.round\n        async with")
    return [(LOCK, f"{early}            {stale}\n")]


FAULTS = {
    "every hand is sent": (
        [(VIEW, VIEW + '"hands": [seat.hand for seat in step.state.seats],')],
        {"view.secrets"},
        "'s hand",
    ),
    "the stock is sent": (
        [(VIEW, VIEW + '"next": step.state.stock[:1],')],
        {"view.secrets"},
        "which is in the stock",
    ),
    "raw events are sent": (
        [("spoons.view_events(step.events, player)", "step.events")],
        {"view.secrets"},
        "which is drawn by player",
    ),
    "two players are given the last spoon": (
        read_before_the_lock(
            "type(move) is Grab and spoons.view(arrived[0], 0).spoons_on_table == 1"
        ),
        {"play.late"},
        "two actions were applied to one state",
    ),
    "neighbours lose an update": (
        read_before_the_lock("type(move) is Pass and round == self.round"),
        CARD_RULES,
        "two actions were applied to one state",
    ),
    "a late grab is punished": (
        [("if round != self.round:", "if round != self.round and not isinstance(move, Grab):")],
        {"play.late"},
        "it was accepted and cost a letter",
    ),
    "no spoon goes with one who leaves": (
        [
            ("import spoons\n", "import spoons\nfrom msgspec.structs import replace\n"),
            (
                STEP,
                STEP + "            if isinstance(action, Leave):\n"
                "                kept = replace(step.state, spoons=self.state.spoons)\n"
                "                step = replace(step, state=kept)\n",
            ),
        ],
        {"spoons.removal"},
        "spoons",
    ),
    "the table hangs when the stock runs out or a player leaves": (
        [
            (
                "        await self._shuffle_if_due()\n\n    async def _shuffle",
                "\n    async def _shuffle",
            )
        ],
        {"game.finished"},
        "it has no winner",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_table_fails_and_the_rule_is_named(fault, tmp_path):
    edits, rules, words = FAULTS[fault]
    source = SOURCE
    for old, new in edits:
        assert source.count(old) == 1
        source = source.replace(old, new)
    # A race does not come about in every game, and a faulty table may hang or crash after it.
    logs = (log_of(source, seed, seconds=1, crashes=[RuntimeError]) for seed in range(20))
    flags = FLAGS if "game.finished" in rules else ()
    result = next(r for log in logs if (r := replayed(tmp_path, log, *flags)).returncode)
    (_, rule), *later = result.failures
    assert not later or rules is CARD_RULES  # A lost update may spoil a draw as well as a pass.
    assert (result.returncode, rule in rules) == (1, True), result.stdout
    assert words in result.stdout


@pytest.mark.slow
def test_the_commands_of_the_page_work_and_the_table_is_strictly_typed(tmp_path):
    log = tmp_path / "game.jsonl"
    assert "wins" in subprocess.check_output([sys.executable, EXAMPLE, log], text=True)
    assert in_process("replay", *FLAGS, log).returncode == 0
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", EXAMPLE],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stdout

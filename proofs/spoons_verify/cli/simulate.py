"""`spoons simulate`."""

from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from random import Random, randrange
from typing import Any

import click

from spoons import BadRules, Dealt, Event, FalseGrab, GameWon, LetterGiven, Rules, SpoonTaken
from spoons_verify.cli.terminal import FILE, progress_bar, results_printer
from spoons_verify.files import check_outputs, whole_file
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.referee.narration import narrate_event, narrate_rules
from spoons_verify.text import counted

_DEFAULTS = Rules(4)


def _rule_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS.values()):
        flag, choice = f"--{option.name.replace('_', '-')}", click.Choice(option.values)
        decorate = click.option(flag, type=choice, default=option.default, help=option.about)
        command = decorate(command)
    return command


@click.command()
@click.option("--players", default=_DEFAULTS.players, help="How many play, from 2 to 12.")
@click.option("--word", default=_DEFAULTS.word, help="The word that puts a player out.")
@_rule_options
@click.option("--games", type=click.IntRange(min=1), default=1, help="How many games to play.")
@click.option("--seed", type=int, help="Play the same games again.  [default: a new one]")
@click.option("--out", type=FILE, metavar="FILE", help="Write the games as a trace.")
def simulate(games: int, seed: int | None, out: str | None, word: str, **options: Any) -> None:
    """Play whole games with simulated players."""
    from spoons_verify.play.players import play_game
    from spoons_verify.protocol.trace_format import trace_lines
    from spoons_verify.recognition.spelling import typed_word

    try:
        rules = Rules(word=typed_word(word), **options)
    except BadRules as error:
        raise click.UsageError(str(error)) from None
    check_outputs([out])
    seed = randrange(10**6) if seed is None else seed
    random, say = Random(seed), results_printer(out)
    commentary = _Commentary(say if games == 1 else lambda line: None)
    say(f"{narrate_rules(rules)}; seed {seed}")
    bar = progress_bar("Playing") if games > 1 else nullcontext(lambda done, total: None)
    with whole_file(out) if out else nullcontext() as trace, bar as advance:
        for number in range(games):
            for exchange in play_game(rules, random):
                commentary.follow(exchange.events or ())
                if trace:
                    trace.writelines(trace_lines([exchange]))
            advance(number + 1, games)
    say(commentary.summary(games))
    if games > 1:
        for player in range(rules.players):
            wins = commentary.wins[player]
            say(f"  player {player} won {wins:,} ({wins / games:.0%})")


class _Commentary:
    """Tells each round in a line, and counts what a summary needs."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._first_spoon: Event | None = None
        self._moves = self._round_began = self._rounds = self._false_grabs = 0
        self.wins: Counter[int] = Counter()

    def follow(self, events: tuple[Event, ...]) -> None:
        self._moves += bool(events)
        for event in events:
            if isinstance(event, Dealt):
                self._rounds += 1
                self._round_began, self._first_spoon = self._moves, None
            elif isinstance(event, SpoonTaken | FalseGrab):
                self._first_spoon = self._first_spoon or event
                self._false_grabs += isinstance(event, FalseGrab)
            elif isinstance(event, LetterGiven):
                told = "; ".join(map(narrate_event, (self._first_spoon or events[0], *events[1:])))
                length = counted(self._moves - self._round_began, "move")
                self._say(f"Round {self._rounds} ({length}): {told}")
            elif isinstance(event, GameWon):
                self.wins[event.player] += 1

    def summary(self, games: int) -> str:
        counts = {"game": games, "round": self._rounds, "move": self._moves}
        counts["false grab"] = self._false_grabs
        return ", ".join(counted(number, noun) for noun, number in counts.items())

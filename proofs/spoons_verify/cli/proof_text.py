"""A proof's outcome for the terminal: the theorems, what went wrong, and a summary."""

from collections import Counter
from itertools import groupby
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from spoons_verify.claims.own import GROUP as OWN
from spoons_verify.claims.own import claim_of
from spoons_verify.play.witnesses import Witness
from spoons_verify.smt.obstacles import Obstacle
from spoons_verify.smt.report import explain
from spoons_verify.smt.verdicts import Proof, Verdict
from spoons_verify.text import counted, printable, some

_STYLES = {"proved": "green", "shown": "green", "unknown": "yellow"}
_WITNESSES = "Witnesses: examples run on the engine, not proofs"
_GAMES = "the real games"
_MOST_NAMED = 6

Row = tuple[str, str, str, str]
"""A group, a status, a name and a statement."""


def print_proof(
    console: Console, proof: Proof, games: list[Witness], seconds: float, save: str | None
) -> None:
    theorems = ((verdict.theorem, verdict.status) for verdict in proof.verdicts)
    rows: list[Row] = [(each.group, status, each.name, each.statement) for each, status in theorems]
    rows += ((_WITNESSES, "shown" if g.shown else "failed", g.name, g.statement) for g in games)
    rows.sort(key=lambda row: row[0] == OWN)
    # Someone who asks a question wants the answer, not a screenful of what was known.
    known = ("proved", "shown") if rows[-1][0] == OWN else ()
    _print_table(console, [row for row in rows if row[0] == OWN or row[1] not in known])
    for verdict in proof.verdicts:
        _print_fault(console, verdict, save)
        if verdict.unreached:
            _print_unreached(console, verdict, proof)
    if failure := proof.real_games.failure:
        _print_block(console, f"Failed: {_GAMES}", "bold red", [failure])
    _print_summary(console, proof, rows, seconds)


def _print_table(console: Console, rows: list[Row]) -> None:
    for group, members in groupby(rows, key=lambda row: row[0]):
        table = Table.grid(padding=(0, 2))
        for width in (7, min(max(len(row[2]) for row in rows), 40), None):
            table.add_column(min_width=width, no_wrap=width is not None)
        for _, status, name, statement in members:
            table.add_row(Text(status, _STYLES.get(status, "bold red")), name, printable(statement))
        console.print(Text(group, "bold"), table, "", sep="\n")


def _print_fault(console: Console, verdict: Verdict, save: str | None) -> None:
    theorem, found, obstacle = verdict.theorem, verdict.counterexample, verdict.obstacle
    if found:
        rule = f" [{found.rule}]" if found.rule else ""
        heading, style = f"Refuted: {theorem.name}{rule}", "bold red"
        how = "a game from the first deal" if found.game else "not known to occur in a game"
        how = f" ({how})" if found.game or found.arguments else ""
        lines = [theorem.statement]
        if verdict.reason:
            lines.append(f"{verdict.reason[0].upper()}{verdict.reason[1:]}.")
        lines += [f"Counterexample, confirmed on the real engine{how}:", *explain(found)]
        if found.game and save:
            lines.append(f"Saved as {Path(save) / theorem.name}.jsonl, for `spoons replay`.")
    elif verdict.reason and verdict.is_a_cause:
        heading, style = f"Unknown: {theorem.name}", "yellow"
        lines = [verdict.reason, *(explain(verdict.step) if verdict.step else ())]
        if obstacle:
            cause = verdict.reason.partition(":")[0].capitalize()
            lines = [f"{cause}: {obstacle.place} {obstacle.what}.", f"    {obstacle.source}"]
            lines += [] if cause.startswith("Error") else [f"Instead, {obstacle.remedy}."]
    else:
        return
    _print_block(console, heading, style, lines)


def _print_unreached(console: Console, verdict: Verdict, proof: Proof) -> None:
    file = claim_of(verdict.theorem).__code__.co_filename
    places = (Obstacle(file, line, "", "") for line in verdict.unreached)
    lines = [f"No game of {_players(proof)} players reaches this, so it claims nothing:"]
    lines += (f"  {each.place}: {each.source}" for each in places)
    _print_block(console, f"Warning: {verdict.theorem.name}", "yellow", lines)


def _print_block(console: Console, heading: str, style: str, lines: list[str]) -> None:
    console.print(heading, style=style)
    console.print(*(f"  {printable(line)}" for line in lines), "", sep="\n", soft_wrap=True)


def _print_summary(console: Console, proof: Proof, rows: list[Row], seconds: float) -> None:
    console.print("Summary", style="bold")
    for group, members in groupby(rows, key=lambda row: row[0]):
        counts = Counter(status for _, status, _, _ in members)
        told = ", ".join(f"{number} {status}" for status, number in counts.items())
        console.print(f"  {group.partition(':')[0]:28}{told}")
    if proof.left_out:
        console.print(f"Not checked without --deep: {', '.join(proof.left_out)}.")
    if (played := proof.real_games).games:
        console.print(
            f"Real games, with no stand-in: {played.games:,} of {_players(proof)} players, under "
            f"PYTHONHASHSEED {', '.join(map(str, played.hash_seeds))}. The clauses were tried on "
            f"{played.steps_checked:,} of their {played.steps:,} steps, and "
            f"{played.clauses_at_stake} of {played.clauses} were at stake."
        )
    if culprits := _culprits(proof, rows):
        console.print(f"Look above at: {some(culprits, _MOST_NAMED)}.")
    proved = sum(verdict.status == "proved" for verdict in proof.verdicts)
    obligations = sum(verdict.obligations for verdict in proof.verdicts)
    console.print(
        f"{proved} of {counted(len(proof.verdicts), 'theorem')} proved for games of "
        f"{_players(proof)} players, every combination of options, every "
        f"word and any length ({obligations:,} obligations on {proof.paths:,} paths, "
        f"{seconds:.0f} s). They are about the engine, not about any port.",
        style="bold green" if proof.proved else "bold red",
    )


def _players(proof: Proof) -> str:
    return " to ".join(dict.fromkeys(map(str, (proof.players[0], proof.players[-1]))))


def _culprits(proof: Proof, rows: list[Row]) -> list[str]:
    culprits = [f"{v.theorem.name} ({v.status})" for v in proof.verdicts if v.is_a_cause]
    culprits += [f"{name} (failed)" for _, status, name, _ in rows if status == "failed"]
    if proof.real_games.failure:
        culprits.append(f"{_GAMES} (failed)")
    return culprits

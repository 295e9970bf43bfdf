"""Proves users' properties together, each with no more premises than it needs.

Each may lean on all the others. So those that fail are set aside and the rest are tried again,
until what is left is proved from nothing but itself and the built-in invariants.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.claims.experiments import Snapshot
from spoons_verify.claims.own import GROUP as OWN
from spoons_verify.smt.batches import check_cases
from spoons_verify.smt.cases import Case, cases
from spoons_verify.smt.checking import SMALL_TABLE, CaseResult, Task
from spoons_verify.smt.obligations import SpeltOut
from spoons_verify.smt.setting import Setting


class Unproved(Struct):
    """The cases in which a property may fail, and what was assumed when the first of them did."""

    results: list[CaseResult]
    doubted: tuple[str, ...]
    spelt_out: SpeltOut
    all_checked: bool = True


class Induction(Struct):
    setting: Setting
    task: Task
    max_players: int
    jobs: int | None
    progress: Callable[[int, int], None]
    obligations: dict[str, int] = {}

    def failures(
        self, names: Sequence[str], given: Collection[str] = ()
    ) -> Iterator[tuple[str, Unproved]]:
        """Each of the properties that is not proved. Those that are `given` have been."""
        hopeful, proved = [*names], [*given]
        # Most failures show at a small table, where another attempt costs little.
        tables = [*dict.fromkeys((min(self.max_players, SMALL_TABLE), self.max_players))]
        while hopeful and tables:
            doubted = self._all_but(*hopeful, *proved)
            steps = [case for case in cases(tables[0]) if case.experiment is not Snapshot]
            fallen = {}
            for name, failure in self._attempt(hopeful, doubted, steps).items():
                if self._follows(name, proved):
                    hopeful.remove(name)
                    proved.append(name)
                elif still := self._with_more_premises(name, failure):
                    hopeful.remove(name)
                    fallen[name] = still
            yield from fallen.items()
            tables = tables if fallen else tables[1:]

    def _all_but(self, *names: str) -> tuple[str, ...]:
        own = (name for name, theorem in self.setting.theorems.items() if theorem.group == OWN)
        return tuple(name for name in own if name not in names)

    def _follows(self, name: str, proved: list[str]) -> bool:
        """Whether it holds, with no induction, of every state that meets what is proved already."""
        if not self.setting.theorems[name].invariant:
            return False
        counted, doubted = self.obligations[name], self._all_but(*proved)
        for seats in dict.fromkeys((min(self.max_players, SMALL_TABLE), self.max_players)):
            states = [case for case in cases(seats) if case.experiment is Snapshot]
            failure = self._attempt([name], doubted, states).get(name)
            if failure and self._with_more_premises(name, failure):
                self.obligations[name] = counted
                self._unwrite(name, "*-snapshot")
                return False
        self._unwrite(name, "*-start", "*-transition-*")
        return True

    def _unwrite(self, name: str, *patterns: str) -> None:
        """The files of a way that was not taken are no part of the proof."""
        if folder := self.task.smtlib:
            for file in [x for pattern in patterns for x in folder.glob(f"{name}.{pattern}.smt2")]:
                file.unlink()

    def _attempt(
        self, names: list[str], doubted: tuple[str, ...], work: list[Case]
    ) -> dict[str, Unproved]:
        task = replace(self.task, names=tuple(names), doubted=doubted)
        results, whole = self._check(task, work, fatal=lambda _: False)
        failures = {}
        for name in names:
            self.obligations[name] = sum(result.obligations.get(name, 0) for result in results)
            own = [_about(name, names, result) for result in results]
            if not (whole and self.obligations[name]) or any(map(_fails, own)):
                failures[name] = Unproved([*filter(_fails, own)], doubted, task.spelt_out, whole)
        return failures

    def _with_more_premises(self, name: str, failure: Unproved) -> Unproved | None:
        """Try just the failed cases again. Once one fails with all there is, the rest can wait."""
        if not (failure.results and failure.all_checked) or name in self.setting.given_up:
            return failure
        left = failure.results
        for level in SpeltOut.COUNTED, SpeltOut.PACK, SpeltOut.HELD:
            task = replace(self.task, names=(name,), doubted=failure.doubted, spelt_out=level)
            work = [result.case for result in left]
            results, _ = self._check(replace(task, stop_at_first=True), work, fatal=_fails)
            left = [*filter(_fails, {result.case: result for result in (*left, *results)}.values())]
            left.sort(key=lambda result: result not in results)
            if not left:
                return None
            if left[0].undecided:  # More premises would only give z3 more to do.
                break
        return Unproved(left, failure.doubted, level)

    def _check(
        self, task: Task, work: list[Case], fatal: Callable[[CaseResult], bool]
    ) -> tuple[list[CaseResult], bool]:
        jobs = self.jobs if any(case.seats > SMALL_TABLE for case in work) else 1
        return check_cases(self.setting, task, work, jobs=jobs, fatal=fatal, progress=self.progress)


def _about(name: str, names: Collection[str], result: CaseResult) -> CaseResult:
    """The result without the other properties. A path that is missed or stopped concerns all."""
    others = {*names} - {name}
    undecided = {key: why for key, why in result.undecided.items() if key not in others}
    return replace(
        result, failed=[k for k in result.failed if k not in others], undecided=undecided
    )


def _fails(result: CaseResult) -> bool:
    return bool(result.failed or result.undecided)

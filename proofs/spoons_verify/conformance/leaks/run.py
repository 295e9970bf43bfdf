"""The test of views from start to end: anew, or from a saved failure."""

from collections.abc import Callable

from spoons_verify.conformance.leaks.by_own_hand import OwnHandTest
from spoons_verify.conformance.leaks.by_twins import TwinTest
from spoons_verify.conformance.leaks.narrowing import as_failure, examined
from spoons_verify.conformance.leaks.outcome import FOR_EVERY_TABLE, RULE, LeakTest, requests_for
from spoons_verify.conformance.leaks.saved import read_saved_leak
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.files import CannotRun
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.play.twins.schedule import Schedule

_WEAKER = f"{RULE} had only the weaker test, and `arrange` would give the full one"


def find_leaks(
    launcher: Launcher,
    plan: Plan,
    *,
    seed: int,
    steps: int,
    budget: Callable[[], Budget] = Budget,
    faulty: bool = False,
    every_field: bool = False,
) -> LeakTest:
    """Test a port that offers `view`. One leak ends it, unless `every_field` is to be tested.

    If the port is known to be `faulty`, a wrong state is not reported once more.
    """
    result, leaks = LeakTest(every_field=every_field), []
    schedule = Schedule(plan.values, plan.capabilities, seed)
    try:
        with Port(launcher) as port:
            if plan.by_play:
                OwnHandTest(port, schedule, result).run(requests_for(steps))
            else:
                leaks = TwinTest(port, result).run(schedule, steps)
    except Breakdown as breakdown:
        result.broke_down(breakdown, [], viewer=0)
        return result
    for_all = budget()
    result.failures += (examined(leak, launcher, plan, for_all) for leak in leaks)
    return _concluded(result, port, plan, faulty=faulty)


def leaks_in_file(launcher: Launcher, name: str) -> LeakTest | None:
    """Play a saved failure of a view again. None, with no port started, if the file is not one."""
    if not (saved := read_saved_leak(name)):
        return None
    with Port(launcher) as port:
        result, plan = LeakTest(), Plan.for_port(port.greeting, seed=0)
        if not port.greeting.offers("view"):
            raise CannotRun("nothing to replay: the file is about views, and the port offers none")
        if not plan.capabilities.understands(saved.rules):
            raise CannotRun("nothing to replay: the port does not support the rules of these games")
        if plan.by_play:  # At least its table can be set again.
            values = {field: [getattr(saved.rules, field)] for field in plan.values}
            OwnHandTest(port, Schedule(values, plan.capabilities, 0), result).run(FOR_EVERY_TABLE)
        elif leak := TwinTest(port, result).replay(saved.as_twins(plan.capabilities)):
            result.failures.append(as_failure(leak, port.stderr()))
    return _concluded(result, port, plan, faulty=False)


def _concluded(result: LeakTest, port: Port, plan: Plan, *, faulty: bool) -> LeakTest:
    result.greeting = port.greeting
    result.warnings += port.warnings
    if plan.by_play:
        result.caveats.append(_WEAKER)
    if result.wrong_step and not faulty:
        result.failures.append(result.wrong_step)
    return result

"""`spoons verify`, beside the same command in the last release."""

from tests.benchmarks.measure import SPOONS, Row, cost, in_turn, last_release, within


def verify(folder):
    then, now = in_turn([*last_release(folder), "verify"], [SPOONS, "verify"], runs=2, cores=2)
    deep = cost(SPOONS, "verify", "--deep", runs=1, cores=2)
    alone = cost(SPOONS, "verify", runs=1, cores=1)
    baseline = "`verify` of the last release", then.cpu_seconds
    yield within(1.2, "`verify`, CPU time", now.cpu_seconds, *baseline)
    yield within(6, "`verify --deep`, CPU time", deep.cpu_seconds, *baseline)
    yield within(0.6, "`verify` on two cores", now.seconds, "on one", alone.seconds)
    ratio = deep.megabytes / then.megabytes
    measured = (
        f"{deep.megabytes:.0f} MB; `verify` of the last release {then.megabytes:.0f} MB: "
        f"{ratio:.2f} times"
    )
    yield Row("`verify --deep`, memory", measured, "5 times", ratio <= 5)

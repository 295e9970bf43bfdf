"""`spoons verify`, beside the same command in the first release."""

from tests.benchmarks.measure import FIRST_RELEASE, SPOONS, Row, cost, first_release, in_turn


def verify(folder):
    first, costs = first_release(folder), {}
    for words, most in ("verify", 1), ("verify --deep", 0.6):
        then, now = in_turn([*first, *words.split()], [SPOONS, *words.split()], runs=2, cores=2)
        ratio, costs[words] = now.cpu_seconds / then.cpu_seconds, now
        measured = (
            f"{now.cpu_seconds:.1f} CPU s; at commit {FIRST_RELEASE} {then.cpu_seconds:.1f}: "
            f"ratio {ratio:.2f}"
        )
        yield Row(f"`{words}`, CPU time", measured, f"ratio at most {most}", ratio <= most)
    two, deep = costs["verify"].seconds, costs["verify --deep"]
    one = cost(SPOONS, "verify", runs=2, cores=1).seconds
    measured = f"{two:.1f} s on two cores; {one:.1f} s on one: {one / two:.2f} times faster"
    yield Row("`verify`", measured, "30 s; 1.7 times", two <= 30 and one / two >= 1.7)
    measured = f"{deep.seconds:.0f} s; {deep.megabytes:.0f} MB in the largest of three processes"
    met = deep.seconds <= 600 and 3 * deep.megabytes < 2000
    yield Row("`verify --deep`", measured, "600 s; 2 GB", met)

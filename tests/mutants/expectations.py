"""Which checkers must catch a mutant. The exceptions, with their reasons, are in a file."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))
LISTED = {
    name: listing
    for listing, groups in _LISTS.items()
    for group in groups
    for name in group["mutants"]
}

_OFF_THE_WIRE = (
    "views.",
    "arguments.",
    "machine.can_reshuffle",
    "refusals.GROUNDS",
    "actions.Deal.__post_init__",
    "actions.Reshuffle.__post_init__",
)


def entry_for(mutant):
    """The entry that names the mutant, or its whole function or constant."""
    names = mutant.name, mutant.name.partition(":")[0]
    return next((name for name in names if name in LISTED), None)


def is_equivalent(mutant):
    return LISTED.get(entry_for(mutant)) in ("exactly", "in_play")


def expected(mutant):
    """Each checker that is to run, with the outcomes that are no surprise. None allows all."""
    match LISTED.get(entry_for(mutant)):
        case "exactly":
            return {"proofs": {"survived", "unknown"}, "machine": {"survived"}, "kit": {"survived"}}
        case "in_play":
            return {"kit": {"survived"}}
        case "on_the_wire":
            return {"proofs": {"caught"}, "machine": None, "kit": {"survived"}}
    # A proxy cannot be a key in a cache, and the prover may only be able to say so.
    proofs = {"caught", "unknown"} if mutant.kind == "caches" else {"caught"}
    if mutant.name.startswith(_OFF_THE_WIRE) or mutant.kind == "defaults":
        return {"proofs": proofs, "machine": None}
    # The other kinds are about Python's values, and only some of them show in JSON.
    kit = {"caught"} if mutant.kind in ("logic", "constants", "tags") else None
    return {"proofs": proofs, "machine": None, "kit": kit}

"""Tells a verdict what the audit of one file finds."""

from spoons_verify.audit.file import Audit
from spoons_verify.audit.ledger import Violation
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.reading import save_reading
from spoons_verify.files import CannotRun
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.text import counted, place


def tell_audit(
    verdict: CheckVerdict, name: str, options: AuditOptions, reading_file: str | None = None
) -> None:
    """The reading is saved before the verdict, which must not pass if that fails."""
    audit, faults, read = Audit(name, options), 0, True
    account = audit.account
    try:
        for fault in audit.faults():
            faults += 1
            verdict.fail(_failure(name, fault))
        if reading_file and not account.reading:
            raise CannotRun("states in the wire's shape have no reading to save; add --any-shape")
        if reading_file and account.reading:
            save_reading(reading_file, account.reading)
    except CannotRun as error:
        verdict.error(str(error))
        read = bool(faults)
    for note in account.notes if read else ():
        verdict.note(note)
    for limit in account.limits if read else ():
        verdict.limit(limit)
    if read and account.standing_limit:
        verdict.standing_limit(account.standing_limit)
    for caveat in account.caveats:
        verdict.caveat(caveat)
    for warning in account.warnings:
        verdict.warn(f"{place(name)}: {warning}")
    found = counted(faults, "fault") if faults else "no faults"
    summary = f"{found} in {counted(account.states, 'state')}"
    counts = {"states": account.states, "cards": account.cards, "faults": faults}
    fields = {"reading": account.reading.as_json()} if account.reading else {}
    verdict.conclude(place(name), summary, checked=account.states, counts=counts, fields=fields)


def _failure(name: str, fault: Violation) -> Failure:
    return Failure(
        fault.rule,
        fault.message,
        state=fault.state,
        given_rules=fault.given_rules,
        cards=fault.cards,
        table=fault.table,
        file=name,
        line=fault.line,
        hints=[fault.duration(), *fault.hints],
        fields={"states": fault.states, "last_line": fault.last_line},
    )

"""Tells a verdict what the audit of one file finds."""

from spoons_verify.audit.file import Audit
from spoons_verify.audit.ledger import Fault
from spoons_verify.audit.settings import Settings
from spoons_verify.files import CannotRun
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.text import counted, place


def tell_audit(verdict: CheckVerdict, name: str, settings: Settings) -> None:
    audit, faults, read = Audit(name, settings), 0, True
    try:
        for fault in audit.faults():
            faults += 1
            verdict.fail(_failure(name, fault))
    except CannotRun as error:
        verdict.error(str(error))
        read = bool(faults)
    account = audit.account
    for note in account.notes if read else ():
        verdict.note(note)
    for limit in account.limits if read else ():
        verdict.limit(limit)
    for warning in account.warnings:
        verdict.warn(f"{place(name)}: {warning}")
    found = counted(faults, "fault") if faults else "no faults"
    summary = f"{found} in {counted(account.states, 'state')}"
    summary += f"; {account.caveat}" * bool(account.caveat)
    counts = {"states": account.states, "cards": account.cards, "faults": faults}
    verdict.conclude(place(name), summary, checked=account.states, counts=counts)


def _failure(name: str, fault: Fault) -> Failure:
    return Failure(
        fault.rule,
        fault.message,
        state=fault.state,
        file=name,
        line=fault.line,
        hints=[fault.duration(), *fault.hints],
        fields={"states": fault.states, "last_line": fault.last_line},
    )

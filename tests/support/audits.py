"""Auditing a few records, or some text, as a file."""

import json
from types import SimpleNamespace

import msgspec

from spoons_verify.audit.file import Audit
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.reading import Reading
from spoons_verify.files import CannotRun
from spoons_verify.reports.verdict import CheckVerdict
from tests.support.commands import in_process
from tests.support.logs import saved


def audited(folder, content, **settings):
    """The failures, and all else that is said. An error is raised."""
    verdict, name = CheckVerdict("audit"), saved(folder, content)
    Audit(verdict, name, AuditOptions(**settings)).run()
    [subject] = verdict.subjects
    if subject.errors:
        raise CannotRun(subject.errors[0])
    return list(verdict.failures()), SimpleNamespace(
        notes=subject.notes,
        limits=subject.limits,
        caveats=subject.caveats,
        warnings=[each.message.removeprefix(f"{name}: ") for each in subject.warnings],
        reading=msgspec.convert(subject.fields.get("reading"), Reading | None),
        **subject.counts,
    )


def faults(folder, content, **settings):
    return [f"{f.line} {f.rule}: {f.message}" for f in audited(folder, content, **settings)[0]]


def reported(folder, content, *flags):
    """The command's exit status and JSON report."""
    result = in_process("audit", saved(folder, content), "--json", "-", *flags)
    return result.returncode, json.loads(result.stdout)

"""Auditing a few records, or some text, as a file."""

import json

from spoons_verify.audit.file import Audit
from spoons_verify.audit.options import AuditOptions
from tests.support.commands import in_process
from tests.support.logs import saved


def audited(folder, content, **settings):
    """The faults, and the account of all else."""
    audit = Audit(saved(folder, content), AuditOptions(**settings))
    return list(audit.faults()), audit.account


def faults(folder, content, **settings):
    return [f"{f.line} {f.rule}: {f.message}" for f in audited(folder, content, **settings)[0]]


def reported(folder, content, *flags):
    """The command's exit status and JSON report."""
    result = in_process("audit", saved(folder, content), "--json", "-", *flags)
    return result.returncode, json.loads(result.stdout)

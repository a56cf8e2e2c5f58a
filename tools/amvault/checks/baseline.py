"""Findings that the user has accepted for now. An entry has no line number and quotes no text."""

import json
from collections import Counter

from amvault.base.cache import digest, versioned_json
from amvault.base.text import fold
from amvault.checks.finding import Finding, Report
from amvault.vault.vault import Vault

FILE = ".amvault/baseline.json"
VERSION = 1


def _entry(finding: Finding) -> tuple[str, str, str]:
    return finding.rule, finding.path, digest(finding.identity)[:10]


def dumps(findings: list[Finding]) -> str:
    entries = ({"rule": rule, "path": path, "id": mark} for rule, path, mark in sorted(map(_entry, findings)))
    lines = [json.dumps(entry, ensure_ascii=False) for entry in entries]
    return f'{{"version": {VERSION}, "findings": [\n' + ",\n".join(lines) + "\n]}\n"


def apply(vault: Vault, report: Report) -> Report:
    """Drop the findings that the baseline accepts. An entry hides one, so a further one still shows."""
    if not (text := vault.read(FILE)):
        return report
    way_out = "Delete that file, or run `vault-check --write-baseline` to write it again."
    with versioned_json(FILE, text, VERSION, way_out) as stored:
        left = Counter((entry["rule"], fold(entry["path"]), entry["id"]) for entry in stored["findings"])
    new = []
    for finding in report.findings:
        rule, path, mark = _entry(finding)
        key = rule, fold(path), mark
        if left[key] > 0:
            left[key] -= 0 if finding.commit else 1  # History may show one accepted secret many times.
        else:
            new.append(finding)
    return report._replace(findings=new, baselined=len(report.findings) - len(new))

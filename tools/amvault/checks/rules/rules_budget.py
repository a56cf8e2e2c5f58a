"""AGENTS.md and your rules, which every agent reads when it starts, are longer than their size limit.

Long rules leave less room for the project's own notes. Some agents read only the first 10,000 bytes
that they are given when they start.

Shorten a rule, move details about one project into that project, or withdraw a rule with
`amvault queue retire ID`. To change the limit, set `rules` under `[budgets]` in `vault.toml`.
"""

from collections.abc import Iterator

from amvault.base.text import size
from amvault.checks.finding import Finding
from amvault.checks.inputs import Survey

SEVERITY = "warning"


def check(survey: Survey) -> Iterator[Finding]:
    vault = survey.vault
    folder = vault.folders["rules"].lower()
    rules = [path for path in survey.facts if path.lower().startswith(folder) and vault.is_rule(path)]
    if not rules:
        return
    sizes = {path: size(survey.text(path)) for path in ["AGENTS.md", *rules]}
    total, budget = sum(sizes.values()), vault.settings["budgets"]["rules"]
    if total > budget:
        largest = max(sorted(sizes), key=sizes.__getitem__)
        message = (
            f"AGENTS.md and the rules take {total:,} bytes, which is more than their budget of {budget:,}. "
            f"Shorten a rule, or withdraw one with `amvault queue retire ID`. The longest file is {largest}"
        )
        yield Finding(vault.rules_index if vault.rules_index in sizes else largest, message)

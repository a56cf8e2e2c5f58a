"""Every rule. Its module's docstring is its manual page.

A rule yields faults from `inspect(file)`, whose results are cached, from `check(survey)`, or from both.
"""

from types import ModuleType

from amvault.checks.rules import (
    broken_anchor,
    broken_link,
    conflict_marker,
    duplicate_name,
    frontmatter,
    placeholder_date,
    project_layout,
    queue,
    rules_budget,
    secret,
    unfilled_placeholder,
    ungated_principle,
    unreadable,
)

RULES: dict[str, ModuleType] = {
    "secret": secret,
    "broken-link": broken_link,
    "duplicate-name": duplicate_name,
    "placeholder-date": placeholder_date,
    "frontmatter": frontmatter,
    "conflict-marker": conflict_marker,
    "broken-anchor": broken_anchor,
    "unfilled-placeholder": unfilled_placeholder,
    "rules-budget": rules_budget,
    "unreadable": unreadable,
    "queue": queue,
    "ungated-principle": ungated_principle,
    "project-layout": project_layout,
}

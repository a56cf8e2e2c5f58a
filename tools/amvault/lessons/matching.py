"""Which checks of a set an act meets."""

from collections.abc import Iterator

from amvault.calls.shell_writes import Write
from amvault.calls.tool_call import ToolKind, read_call
from amvault.lessons.acts import NOWHERE, Act
from amvault.lessons.checks import CHECKS, EXCEPTIONS, MUST, Checks, checks_in, modifiers_in, modifies
from amvault.lessons.subjects import command, text


def met(checks: Checks, act: Act) -> Iterator[tuple[str, str]]:
    """Yield the name and the pattern of each check that catches an act. Raises TimeoutError."""
    for name, pattern in _matched(checks, act):
        conditions = [
            modifier
            for modifier in modifiers_in(checks)
            if modifier != EXCEPTIONS and modifies(modifier, name)
        ]
        is_exempt = act.is_memory and CHECKS[name].subject is text and f"{name}_in" not in checks
        if not is_exempt and all(holds(checks, modifier, act) for modifier in conditions):
            yield name, pattern


def holds(checks: Checks, modifier: str, act: Act) -> bool:
    """Tell whether an act meets a modifier. One that the set lacks is always met."""
    return modifier not in checks or bool(CHECKS[modifier].subject.first_match(checks[modifier], act))


def _matched(checks: Checks, act: Act) -> Iterator[tuple[str, str]]:
    for name, patterns in checks_in(checks).items():
        check = CHECKS[name]
        if check.verb != MUST and (
            pattern := check.subject.first_match(patterns, act, checks.get(EXCEPTIONS, ()))
        ):
            yield name, pattern


def forbids_what_is_required(one: Checks, other: Checks) -> bool:
    """Tell whether the first set stops every way to do what the second requires."""
    choices = [patterns for name, patterns in checks_in(other).items() if CHECKS[name].verb == MUST]
    if not choices or one.get("on_branch") not in (None, other.get("on_branch")) or "file_is" in one:
        return False
    stopping = {name: one[name] for name in ("never_run", "never_edit", EXCEPTIONS) if name in one}
    return any(all(catches(stopping, pattern) for pattern in patterns) for patterns in choices)


def catches(checks: Checks, example: str) -> bool:
    """Tell whether a set catches an example, read as a command, a path or a text, wherever it is made."""
    path = example.replace("\\", "/")
    # An agent may give a path from the top of the disk, so each ending of it is tried.
    paths = (
        [path.split("/", depth)[-1] for depth in range(path.count("/") + 1)]
        if path.startswith("/")
        else [path]
    )
    acts = [Act(NOWHERE, write=Write("", ()), file=name.removeprefix("./")) for name in paths]
    for typed in dict.fromkeys([example, *command.as_meant(example)]):
        call = read_call(ToolKind.BASH, {"command": typed}, str(NOWHERE.root))
        acts += [Act(NOWHERE, run) for run in call.runs]
        for write in call.writes:
            name = write.path.removeprefix(str(NOWHERE.root)).replace("\\", "/").lstrip("/")
            acts.append(Act(NOWHERE, write=write, file=name + "/" * write.whole_tree))
    texts = {name: patterns for name, patterns in checks.items() if CHECKS[name].subject is text}
    try:
        for name in ("prose.md", "code.py"):  # Case counts in the one, and not in the other.
            if any(_matched(texts, Act(NOWHERE, write=Write("", (example,)), file=name))):
                return True
        return any(
            any(_matched(checks, act)) or ("due" in checks and holds(checks, "due", act)) for act in acts
        )
    except TimeoutError:
        return False

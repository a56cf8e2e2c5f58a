"""The programs that start a project's own tools, such as `npx` and `uv run`."""

import re

from amvault.base.paths import program_name

# The words that begin each runner. A `_` stands for one operand, such as a container's name.
RUNNERS = """
npx, pnpx, bunx, uvx, npm exec, npm x, pnpm, pnpm run, pnpm exec, pnpm dlx, bun, bun x, bun run,
yarn, yarn run, yarn exec, yarn dlx, yarn workspace _, python -m, coverage run -m, uv run, uv tool run,
pipx run, poetry run, pipenv run, pdm run, hatch run, pixi run, conda run, mamba run, micromamba run,
bundle exec, composer exec, mise exec, dotenv, docker exec _, docker run _, docker compose exec _,
docker compose run _, docker-compose exec _, docker-compose run _, podman exec _, podman run _, kubectl exec _
"""
PHRASES = {tuple(runner.split()) for runner in RUNNERS.split(",")}
BEGINNINGS = {phrase[:length] for phrase in PHRASES for length in range(1, len(phrase) + 1)}
LONG_WITH_VALUE = """
--package --filter --dir --cwd --prefix --workspace --with --from --python --project --directory --extra
--group --env --env-file --name --file --profile --user --workdir --volume --network --project-name
--namespace --container --context --platform --entrypoint
"""
SHORT_WITH_VALUE = {"pnpm": "-F -C", "python": "-W -X", "bun": "-F", "yarn": ""}
USUAL_WITH_VALUE = "-p -w -f -u -e -n -v -c -C"
INTERPRETERS = ("sh", "bash", "zsh", "dash", "source", ".", "python", "node", "ruby", "perl", "php", "tsx")


def plain_program(word: str) -> str:
    """Return a program's name without the version that Python and pip may have in theirs."""
    return re.sub(r"^(python|pip)3[\d.]*$", r"\1", re.sub(r"^py$", "python", program_name(word)))


def behind_runner(words: list[str]) -> list[str]:
    """Return the command that a runner starts, or nothing if `words` begin with no runner."""
    phrase: tuple[str, ...] = (plain_program(words[0]),)
    if phrase not in BEGINNINGS:
        return []
    with_value = [*LONG_WITH_VALUE.split(), *SHORT_WITH_VALUE.get(phrase[0], USUAL_WITH_VALUE).split()]
    rest = iter(words[1:])
    for word in rest:
        if (*phrase, word) in BEGINNINGS:
            phrase += (word,)
        elif word in with_value:
            next(rest, None)
        elif word.startswith("-"):
            continue
        elif (*phrase, "_") in BEGINNINGS:
            phrase += ("_",)
        else:
            return [re.sub(r"(?<=\w)(?:@|==).*", "", word), *rest] if phrase in PHRASES else []
    return []


def interpreted_script(words: list[str]) -> list[str]:
    """Return the script and its arguments in a command such as `bash deploy.sh --now`, or nothing."""
    if plain_program(words[0]) in INTERPRETERS:
        for at, word in enumerate(words[1:], 1):
            if re.fullmatch(r"-[a-z]*[cmn][a-z]*|-|--check|--eval", word):  # It runs no file.
                break
            if not word.startswith("-") and re.search(r"^\S*[./]\S*$", word):
                return words[at:]
    return []

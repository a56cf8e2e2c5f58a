import pytest

from terminal import Terminal


def project_from(folder, vault):
    return Terminal(folder).run("new", "memory", "Fact", "--vault", vault).path.split("/")[1]


def checkout(path, remote=None):
    code = Terminal(path).into_git()
    if remote:
        code.git("remote", "add", "origin", remote)
    return code


def test_a_new_project_has_its_three_files_and_a_second_call_adds_only_what_is_missing(my):
    before = my.snapshot()
    my.run("new", "project", "My App", "--summary", "Sells: things")
    made = my.snapshot()
    assert sorted(made.keys() - before.keys()) == [
        "01-Projects/my-app/_feedback/compacted.md",
        "01-Projects/my-app/_memory/my-app-decisions.md",
        "01-Projects/my-app/_memory/my-app-overview.md",
    ]
    assert "exists already" in my.run("new", "project", "my_app").err
    (my / "01-Projects/my-app/_feedback/compacted.md").unlink()
    assert [found["rule"] for found in my.faults()] == ["project-layout"]
    my.run("new", "project", "My App")
    assert my.snapshot() == made


def test_like_titles_stay_apart(my):
    for title, name in [
        ("C++", "c-plus-plus"),
        ("C", "c"),
        ("C#", "c-sharp"),
        ("🚀", "project"),
        ("🎉", "project-2"),
    ]:
        assert my.run("new", "project", title).path == f"01-Projects/{name}"
        assert my.run("new", "doc", "Plan", "-p", title).path.startswith(f"01-Projects/{name}/")


@pytest.mark.parametrize(
    ("recorded", "remote"),
    [
        ("https://example.com/acme/store.git", "git@example.com:acme/store.git"),
        ("git@example.com:Acme/Store", "https://kim@example.com/acme/store/"),
        ("ssh://git@example.com:2222/acme/store.git", "https://example.com/acme/store"),
        ("https://example.com/acme/store", "git@example.com-work:acme/store.git"),
        ("work:acme/store.git", "https://example.com/acme/store"),
        ("https://acme@dev.azure.com/acme/web/_git/store", "git@ssh.dev.azure.com:v3/acme/web/store"),
    ],
)
def test_the_project_comes_from_the_remote_in_any_spelling(my, tmp_path, recorded, remote):
    my.run("new", "project", "Blog", "--repo", recorded)
    assert project_from(checkout(tmp_path / "shop", remote) / "src", my) == "blog"


def test_the_same_path_on_another_host_is_another_repository(my, tmp_path):
    my.run("new", "project", "Blog", "--repo", "https://example.com/acme/store")
    code = checkout(tmp_path / "code", "https://example.org/acme/store")
    assert code.run("new", "memory", "Fact", "--vault", my).path == "01-Projects/store/_memory/fact.md"


@pytest.mark.parametrize("remote", [None, "git@example.com:acme/store.git"])
def test_a_worktree_belongs_to_its_repositorys_project(my, tmp_path, remote):
    code = checkout(tmp_path / "code", remote)
    my.run("new", "project", "Blog", "--repo", code)
    code.git("worktree", "add", "--quiet", tmp_path / "feature")
    assert project_from(tmp_path / "feature", my) == "blog"
    assert str(tmp_path) not in my.read("01-Projects/blog/_memory/blog-overview.md")


def test_the_project_comes_from_the_working_folder_or_its_name(my, tmp_path, home):
    assert project_from(my / "01-Projects/app/_feedback", my) == "app"
    assert project_from(checkout(tmp_path / "Shop") / "src", my) == "shop"
    home.git("init", "--quiet")
    assert project_from(home / "code/blog/src", my) == "blog"


@pytest.mark.parametrize(
    "url", ["https://kim:PW@example.com/a/b.git", "kim:PW@example.com/a/b", "https://kim:PW@example.com"]
)
def test_credentials_in_a_remote_are_not_stored(my, url):
    my.run("new", "project", "Blog", "--repo", url.replace("PW", "open" + "sesame"))
    overview = my.read("01-Projects/blog/_memory/blog-overview.md")
    assert 'repos: ["example.com' in overview
    assert "sesame" not in overview


def test_an_unknown_project_lists_the_near_ones(my):
    assert "Did you mean shop?" in my.refuses("new", "memory", "Fact", "-p", "shopp", code=2)
    assert "app, blog, example-project, shop" in my.refuses("new", "memory", "Fact", code=2)


def test_a_folder_renamed_by_hand_still_works(my):
    (my / "01-Projects/shop").rename(my / "01-Projects/Big Store")
    for name in ("big store", "Shop"):
        path = my.run("new", "decision", "Go", "-p", name).path
        assert path == "01-Projects/Big Store/_memory/shop-decisions.md"
    assert "lacks nothing" in my.run("new", "project", "Big Store").err
    assert my.faults() == []


def test_the_project_tree_is_the_users_to_change(my):
    my.write("_templates/project/notes/plan.md.jinja", "# {{ title }} in {{ name }}\n")
    my.write("_templates/project/files/.gitkeep.jinja", "")
    my.run("new", "project", "One")
    my.run("new", "project", "Two")
    assert my.read("01-Projects/one/notes/plan.md") == "# One in one\n"
    assert my.read("01-Projects/two/notes/two-plan.md") == "# Two in two\n"
    assert (my / "01-Projects/two/files/.gitkeep").exists()
    my.write("_templates/project/notes/plan.md.jinja", "\n{{ client }}\n")
    assert "plan.md.jinja:2: 'client' is undefined" in my.refuses("new", "project", "Three", code=2)

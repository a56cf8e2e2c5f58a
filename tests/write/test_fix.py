import json


def test_fix_makes_the_safe_repairs_and_no_others(my):
    my.write("02-Sources/deep/Moved on.md", "# Part\n")
    for folder in ("a", "b"):
        my.write(f"02-Sources/{folder}/twin.png", b"\x89PNG")
    text = (
        '---\r\ncreated: YYYY-MM-DD # mine\r\nday: {{date}}\r\nat: <% tp.date.now("YYYY") %>\r\n---\r\n'
        "[[old/Moved on#Part|it]] [a](old/Moved%20on.md) `[[old/Moved on]]`\r\n"
        "![[old/twin.png]] [[Moved onn]] [[old/README]]\r\n"
    )
    my.write("03-Maps/n.md", text)
    my.write("03-Maps/m.canvas", json.dumps({"nodes": [{"id": "a", "type": "file", "file": "Moved on.md"}]}))
    before = my.snapshot()

    dry = my.run("check", "--fix", "--dry-run", code=1)
    assert '+created: "YYYY-MM-DD" # mine' in dry.out
    assert "Would make 6 repairs" in dry.err
    assert my.snapshot() == before

    assert "Made 6 repairs" in my.run("check", "--fix", code=1).err
    assert my.read("03-Maps/n.md") == (
        '---\r\ncreated: "YYYY-MM-DD" # mine\r\nday: "{{date}}"\r\n'
        "at: '<% tp.date.now(\"YYYY\") %>'\r\n---\r\n"
        "[[02-Sources/deep/Moved on#Part|it]] [a](../02-Sources/deep/Moved%20on.md) `[[old/Moved on]]`\r\n"
        "![[old/twin.png]] [[Moved onn]] [[old/README]]\r\n"
    )
    assert [(found["rule"], found["line"]) for found in my.faults()] == [("broken-link", 7)] * 3
    assert "Made 0 repairs" in my.run("check", "--fix", code=1).err
    my.run("undo")
    assert my.snapshot() == before


def test_fix_keeps_to_the_given_paths_and_leaves_templates_alone(my):
    text = "---\ncreated: YYYY-MM-DD\n---\n"
    for path in ("03-Maps/a.md", "03-Maps/b.md", "_templates/c.md"):
        my.write(path, text)
    assert my.run("check", "--fix", "03-Maps/a.md", "_templates", "--json").json["findings"] == []
    assert my.read("03-Maps/a.md") != text == my.read("03-Maps/b.md") == my.read("_templates/c.md")

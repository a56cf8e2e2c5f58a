from amvault.agents import failures
from helpers import fake_key


def test_doctor_shows_the_last_failures_with_their_tracebacks(plain_vault, home):
    for number in range(7):
        said = home.run("hook", "prompt", "--vault", plain_vault, stdin=f"[{number}]")
        assert "`amvault doctor` to see the cause" in said.err
    shown = plain_vault.run("doctor", code=None).out
    assert shown.count('the agent hook "prompt" of claude failed') == shown.count("Traceback") == 5
    assert "hook.py" in shown


def test_a_secret_in_an_errors_message_is_not_kept(home):
    failures.record("tool", "claude", ValueError(f"cannot read {fake_key()}"))
    assert failures.latest()[0].endswith("ValueError: cannot read [redacted]")
    assert fake_key().encode() not in b"".join(home.snapshot().values())

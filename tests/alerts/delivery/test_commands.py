import pytest
from typer.testing import CliRunner

from tests.support import json_lines
from tocsin.alerts.delivery import desk
from tocsin.alerts.delivery.webhook import new_secret
from tocsin.cli import app
from tocsin.errors import InputError


@pytest.fixture
def run(store, cli):
    def invoke(*args, status=0):
        words = ["subscriptions", *map(str, args), "--data-dir", str(cli.data_dir)]
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout

    return invoke


def test_from_add_to_remove(cli, run, world, receiver):
    options = "--place", "Aleppo", "--signal", "violence,airstrike", "--webhook", "env:HOOK", "--format", "jsonl"
    nearby, elsewhere = world.raise_(lat=36.2, lon=37.15, place="Aleppo"), world.raise_()
    result = cli("subscriptions", "add", *options, env={"HOOK": f"{receiver.url}/HIDDEN"})
    (added,) = json_lines(result.stdout)
    assert f"Already open, and queued for it: violence, Aleppo ({nearby.id})." in result.stderr
    assert f"({elsewhere.id})" not in result.stderr
    assert added["area"].startswith("25 km around Aleppo, SY (36.2")
    run("test", added["id"])
    assert receiver.requests[0].verified(added["secret"]).path == "/HIDDEN"
    receiver.status = 404
    run("test", added["id"], status=1)

    (row,) = json_lines(run("outbox", "--status", "pending", "--format", "jsonl"))
    assert run("retry", row["id"]).startswith("Queued 1")
    listed = run("list")
    assert added["id"] in listed
    assert "HIDDEN" not in listed
    assert added["secret"] not in listed
    run("remove", added["id"])
    assert run("list", "--format", "jsonl") == ""


def test_a_secret_from_a_file_is_used_and_not_shown(run, receiver, tmp_path):
    (tmp_path / "secret").write_text(f"{(secret := new_secret())}\r\n", encoding="utf-8-sig")
    shown = run("add", "--cap", receiver.url, "--secret", f"file:{tmp_path / 'secret'}", "--format", "jsonl")
    run("test", json_lines(shown)[0]["id"])
    receiver.requests[0].verified(secret)
    assert secret not in shown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Say where notifications go"),
        ("--webhook URL --cap URL", "Say where notifications go"),
        ("--webhook ftp://127.0.0.1/HIDDEN", "must look like https://"),
        ("--webhook http://127.0.0.1:99999/HIDDEN", "must look like https://"),
        ("--webhook env:UNSET", "--webhook is empty"),
        ("--webhook URL --secret HIDDEN", "whsec_"),
        ("--apprise nothing://127.0.0.1/HIDDEN", "Apprise cannot read"),
        ("--apprise MAIL&to=a@example.org,b@example.org", "several recipients"),
        ("--apprise MAIL,MAIL", "several URLs"),
        ("--apprise MAIL&to=nobody", "Check the recipient"),
        ("--webhook URL --name \udcff", "must be UTF-8"),
        ("--email duty@example.org", "TOCSIN_SMTP_URL"),
        ("--email a@example.org,b@example.org", "one e-mail address"),
        ("--webhook URL --signal violance", 'the signal "violance"'),
        ("--webhook URL --point 36.2", "must look like 36.2,37.16"),
        ("--webhook URL --point 1,1 --country SY", "Give one of"),
        ("--webhook URL --country SY --radius-km 5", "needs --place or --point"),
        ("--webhook URL --place Syria", "Use --country"),
        ("--webhook URL --place Qqqzzz", "not one known town"),
        ("--webhook URL --place Paris,Syria", "not one known town"),
        ("--webhook URL --digest 24", "from 0 to 23"),
        ("--webhook URL --digest 7 --timezone ../Damascus", "no time zone"),
        ("--cap URL --digest 7", "CAP has no digests"),
    ],
)
def test_bad_input(run, receiver, options, message):
    mail_url = f"mailto://127.0.0.1:{receiver.server_port}?from=tocsin@example.org"
    with pytest.raises(InputError, match=message) as caught:
        run("add", *options.replace("URL", receiver.url).replace("MAIL", mail_url).split())
    assert "HIDDEN" not in str(caught.value)


def test_subscriptions_are_limited(world, monkeypatch):
    monkeypatch.setattr(desk, "MAX_SUBSCRIPTIONS", 1)
    world.subscribe()
    with pytest.raises(InputError, match="the limit"):
        world.subscribe()

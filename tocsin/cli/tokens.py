"""`tokens` and `audit`: who may use the server, and what they did."""

import getpass
from typing import Annotated

from typer import Argument, Option, Typer

from tocsin.alerts.incident import timestamp
from tocsin.cli import options
from tocsin.cli.listing import print_rows
from tocsin.cli.terminal import report
from tocsin.web.access import Caller, Role

app = Typer(help="Tokens for the API and the dashboard.", no_args_is_help=True)

Name = Annotated[str, Argument(help="A person or a program, as the audit log will show it.")]


def _operator() -> Caller:
    return Caller(f"{getpass.getuser()} (command line)", Role.ADMIN)


@app.command()
def create(
    name: Name,
    role: Annotated[Role, Option(help="A viewer sees no post text, and ingest can only send posts.")] = Role.VIEWER,
    days: Annotated[int | None, Option(min=1, max=36_500, help="How long it lasts. By default, until revoked.")] = None,
    data_dir: options.DataDir = None,
) -> None:
    """Print a new token. From then on, the server needs a token even on loopback."""
    from tocsin.app import parts
    from tocsin.web import tokens

    with parts.store(options.settings(data_dir=data_dir)) as store:
        print(tokens.create(store, _operator(), name, role, days))
    report(f"Created {name}, with the {role} role. Keep the token now: it cannot be shown again.")


@app.command("list")
def listed(output: options.Output = options.Format.TABLE, data_dir: options.DataDir = None) -> None:
    """List the tokens, without their secrets."""
    from tocsin.app import parts
    from tocsin.web import tokens

    with parts.store(options.settings(data_dir=data_dir)) as store:
        found = tokens.listed(store)
    rows = (
        [one.name, one.role, one.state, timestamp(one.created_ms), one.expires_ms and timestamp(one.expires_ms)]
        for one in found
    )
    print_rows(["name", "role", "state", "created_at", "expires_at"], rows, output)


@app.command()
def revoke(name: Name, data_dir: options.DataDir = None) -> None:
    """End a token, with its sessions and open pages."""
    from tocsin.app import parts
    from tocsin.web import tokens

    with parts.store(options.settings(data_dir=data_dir)) as store:
        tokens.revoke(store, _operator(), name)
    report(f"Revoked {name}.")


def audit(
    limit: Annotated[int, Option(min=1, max=1_000_000, help="How many of the latest entries.")] = 1000,
    output: options.Output = options.Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Print who read posts, gave verdicts or changed subscriptions through the server, the oldest first."""
    from tocsin.app import parts
    from tocsin.web.audit import entries

    with parts.store(options.settings(data_dir=data_dir)) as store:
        found = [entry for _, entry in reversed(entries(store, limit))]
    rows = ([timestamp(one.time_ms), one.actor, one.role, one.action, one.subject, one.detail] for one in found)
    print_rows(["time", "actor", "role", "action", "subject", "detail"], rows, output)

"""The commands for looking after an installation: accounts, withdrawals and backups."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import foodseg
from foodseg.ui.terminal import Study, finish, print_table, progress_bar

app = typer.Typer(rich_markup_mode=None)
accounts = typer.Typer(help="Who may sign in.", no_args_is_help=True, rich_markup_mode=None)
Name = Annotated[str, typer.Argument(metavar="NAME", help="The account's name.")]
OneStudy = Annotated[str | None, typer.Option(help="Only this study.")]


@accounts.command()
def add(
    name: Name,
    admin: Annotated[bool, typer.Option("--admin", help="The first account always is.")] = False,
    oidc: Annotated[
        bool, typer.Option("--oidc", help="No password; NAME is an email address.")
    ] = False,
) -> None:
    """Add an account. From the first one on, the dashboard asks everyone to sign in."""
    from foodseg.study.access import team

    person = team.add_account(name, None if oidc else _ask_password(), admin)
    finish(f"Added {person.name}{', an administrator' * person.admin}.")


@accounts.command("list")
def list_accounts() -> None:
    """Show each account and its roles."""
    from foodseg.study.access import team

    print_table(["Account", "Roles"], [[person.name, person.standing] for person in team.people()])


@accounts.command()
def role(
    name: Name,
    study: Study,
    role: Annotated[str, typer.Argument(help="investigator, reviewer, viewer or none.")],
) -> None:
    """Give an account its role in a study."""
    from foodseg.study.access import team

    team.set_role(study, name, None if role == "none" else role)
    finish("Saved.")


@accounts.command()
def password(name: Name) -> None:
    """Set a new password, and sign the account out."""
    from foodseg.study.access import team

    team.set_password(name, _ask_password())
    finish("Saved.")


@accounts.command()
def disable(name: Name) -> None:
    """Sign an account out, and keep it out."""
    from foodseg.study.access import team

    team.set_disabled(name, True)
    finish("Disabled.")


@accounts.command()
def enable(name: Name) -> None:
    """Let a disabled account sign in again."""
    from foodseg.study.access import team

    team.set_disabled(name, False)
    finish("Enabled.")


@app.command()
def audit(study: OneStudy = None) -> None:
    """Print the audit log as CSV, latest first."""
    from foodseg.study.access.audit import as_csv

    typer.echo(as_csv(study), nl=False)


@app.command()
def withdraw(
    study: Study,
    participant: Annotated[str, typer.Argument(help="The participant's code.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    readmit: Annotated[bool, typer.Option("--readmit", help="Let them be imported again.")] = False,
) -> None:
    """Remove a participant for good, and retire the models that learned from them."""
    from foodseg.study import privacy

    if readmit:
        privacy.readmit(study, participant)
        return finish("Their photos can be imported again.")
    if not yes:
        typer.confirm(f"Remove {participant}'s photos and reviews for good?", abort=True, err=True)
    finish(privacy.withdraw(study, participant))


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new zip file.")], study: OneStudy = None
) -> None:
    """Write everything to one file. Work can go on meanwhile."""
    with progress_bar() as progress:
        report = foodseg.backup(file, study, progress)
    finish(report, report.problems)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="What `backup` wrote.")],
    study: OneStudy = None,
    name: Annotated[str | None, typer.Option(help="A new name for the study.")] = None,
) -> None:
    """Add a backup's studies. Nothing that is here is replaced."""
    with progress_bar() as progress:
        report = foodseg.restore(file, study, name, progress)
    finish(report, report.problems, report.notes)


@app.command()
def check(
    tidy: Annotated[
        bool, typer.Option("--tidy", help="Delete files that are of no photo.")
    ] = False,
) -> None:
    """Look for damage in the database and the photos."""
    with progress_bar() as progress:
        report = foodseg.check(tidy, progress)
    finish(report, notes=[*report.notes, *map(str, report.problems)])
    raise typer.Exit(bool(report.problems))


@app.command()
def doctor(
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Download every model that is missing.")
    ] = False,
) -> None:
    """Report the device, the model weights and the data folder."""
    from foodseg.study import readiness

    with progress_bar() as progress:
        report = readiness.doctor(fetch, progress)
    for what, fact in report.facts.items():
        typer.echo(f"{what}: {fact}")
    finish(report)


def _ask_password() -> str:
    """Never an option, which other users could see among the running commands."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")

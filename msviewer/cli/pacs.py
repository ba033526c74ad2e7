"""`msviewer pacs`: name archives, and find, fetch, send and receive studies."""

import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from msviewer.cli.console import plain, progress_bars, refusing, report
from msviewer.pacs import PacsError
from msviewer.pacs.archives import OWN_TITLE, TIMEOUT_SECONDS, Archive, ArchiveList, Login
from msviewer.words import counted

_PORT = click.IntRange(1, 65535)
_DAY = click.DateTime(["%Y-%m-%d", "%Y%m%d"])
_PEM = click.Path(exists=True, dir_okay=False, resolve_path=True)
_SHOWN = ("date", "patient_id", "issuer", "patient_name", "description", "study_uid")

_out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where each study gets a folder. By default, `received` in the data folder.",
)
_ca_option = click.option("--ca-file", type=_PEM, help="Authorities to trust beside the system's (PEM).")
_certificate_option = click.option(
    "--certificate", type=_PEM, help="This computer's certificate with its key (PEM)."
)


class _Refusing(click.Group):
    """Ends any of its commands with the sentence of a `PacsError`."""

    def invoke(self, ctx: click.Context) -> Any:
        with refusing(PacsError):
            return super().invoke(ctx)


@click.group(cls=_Refusing)
def pacs() -> None:
    """Exchange studies with an archive, by DIMSE or DICOMweb."""


@pacs.command()
@click.argument("name")
@click.option("--host", default="", help="For DIMSE: the archive's name or IP address.")
@click.option("--port", type=_PORT, help="For DIMSE: its port.")
@click.option("--aet", "title", default="", metavar="TITLE", help="For DIMSE: its AE title.")
@click.option("--own-aet", "own_title", default=OWN_TITLE, metavar="TITLE", help=f"Ours; {OWN_TITLE}.")
@click.option("--move-port", type=_PORT, help="Fetch by C-MOVE, to the port by which the archive knows us.")
@click.option("--tls", is_flag=True, help="Encrypt DIMSE.")
@click.option("--url", default="", help="For DICOMweb: its address.")
@click.option(
    "--user", default="", help="Log in as this user. The password is asked for, or read from stdin."
)
@click.option("--token", is_flag=True, help="Log in with a bearer token, which is asked for in the same way.")
@_ca_option
@_certificate_option
@click.option("--timeout", default=TIMEOUT_SECONDS, show_default=True, help="Seconds that it may be silent.")
def add(token: bool, **settings: Any) -> None:
    """Name an archive, or replace the one of this name. Nothing is sent to it."""
    if token and settings["user"]:
        raise click.UsageError("Give either --user or --token.")
    login = Login.TOKEN if token else Login.PASSWORD if settings["user"] else Login.NONE
    try:
        archive = Archive(login=login, **{key: value for key, value in settings.items() if value is not None})
    except PacsError as error:
        raise click.UsageError(str(error)) from None
    ArchiveList().add(archive, "" if login is Login.NONE else _ask_for_secret(login))
    click.echo(plain(f"Added {archive.name}: {archive.address}"))
    if archive.is_exposed:
        report("Warning", "Patient data will cross the network unencrypted. Use --tls or https if you can.")


@pacs.command("list")
def list_archives() -> None:
    """Print the archives' names and addresses."""
    for archive in ArchiveList().all():
        click.echo(f"{archive.name}\t{plain(archive.address)}")


@pacs.command()
@click.argument("name")
def remove(name: str) -> None:
    """Forget an archive, with its password or token."""
    ArchiveList().remove(name)
    click.echo(f"Removed {name}.")


@pacs.command()
@click.argument("name")
def echo(name: str) -> None:
    """Test whether an archive answers."""
    archive = ArchiveList().named(name)
    from msviewer.pacs import calling

    calling.echo(archive)
    click.echo(plain(f"{name} ({archive.address}) answers."))


@pacs.command()
@click.argument("name")
@click.option("--patient-id", "patient_ids", multiple=True, metavar="ID", help="A whole ID; may be repeated.")
@click.option("--issuer", default="", help="Only IDs that this institution gave out.")
@click.option("--patient-name", default="", metavar="NAME", help="The start of a name, family name first.")
@click.option("--accession", default="", metavar="NUMBER", help="A whole accession number.")
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="The earliest study date.")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD", help="The latest study date.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, with an object for each study.")
def find(
    name: str,
    patient_ids: tuple[str, ...],
    issuer: str,
    patient_name: str,
    accession: str,
    since: datetime | None,
    until: datetime | None,
    as_json: bool,
) -> None:
    """Print a row for each matching study, the latest first."""
    if not all(patient_id.strip() for patient_id in patient_ids):
        raise click.UsageError("--patient-id is empty, which would match every patient.")
    archive = ArchiveList().named(name)
    from msviewer.pacs import finding

    rows: dict[tuple[str, str], dict[str, Any]] = {}
    is_cut_off = False
    for patient_id in patient_ids or ("",):
        query = finding.Query(
            patient_id=patient_id,
            issuer=issuer,
            patient_name=patient_name,
            accession_number=accession,
            since=since.date() if since else None,
            until=until.date() if until else None,
        )
        found = finding.find(archive, query)
        rows |= {study.key: study.row() for study in found.studies}
        is_cut_off |= found.is_cut_off
    if as_json:
        click.echo(json.dumps(list(rows.values()), indent=2))
    else:
        for row in rows.values():
            click.echo("\t".join(plain(row[key] or "-") for key in _SHOWN))
    if is_cut_off:
        raise PacsError(f"The list is cut off, and {name} may have more: narrow the search.")
    if not rows:
        report("Note", "No study matches.")


@pacs.command()
@click.argument("name")
@click.argument("study_uid")
@_out_option
@click.option("--priors", type=click.IntRange(0), default=0, metavar="N", help="Also its latest N priors.")
def get(name: str, study_uid: str, out: Path | None, priors: int) -> None:
    """Fetch a study, whole or not at all, and add it to the worklist."""
    archive = ArchiveList().named(name)
    from msviewer.cli.pacs_arrivals import add_to_worklist
    from msviewer.pacs.fetching import fetch_with_priors
    from msviewer.pacs.incoming import studies_folder

    with progress_bars() as stage:
        progress = stage(f"Fetching from {name}")
        for study in fetch_with_priors(archive, study_uid, out or studies_folder(), priors, progress):
            click.echo(plain(f"{study.folder}: {counted(study.file_count, 'file')}"))
            add_to_worklist(study.folder)
        progress(1.0)


@pacs.command()
@click.argument("name")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
def send(name: str, paths: tuple[str, ...]) -> None:
    """Store DICOM files, or those in folders. Each that fails is named, and the command can be repeated."""
    archive = ArchiveList().named(name)
    from msviewer.pacs import sending

    with progress_bars() as stage:
        sent = sending.send(archive, paths, stage(f"Sending to {name}"))
    for failure in sent.failures:
        report("Error", failure)
    if sent.not_dicom:
        report("Note", f"Passed over, as no DICOM image or report: {counted(sent.not_dicom, 'file')}.")
    click.echo(f"{name} stored {counted(sent.stored, 'file')}.")
    if sent.failures:
        failed = f"{counted(len(sent.failures), 'file')} failed; it is safe to send all again."
        raise PacsError(f"{sent.stopped_by} {failed}".strip())


@pacs.command()
@click.option("--address", default="127.0.0.1", show_default=True, help="This computer's, to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=11112, show_default=True)
@click.option("--aet", "title", default=OWN_TITLE, show_default=True, metavar="TITLE", help="Our AE title.")
@click.option("--allow", multiple=True, metavar="TITLE[@HOST]", help="A caller beside the DIMSE archives.")
@_out_option
@click.option(
    "--settle",
    type=click.FloatRange(0),
    default=5.0,
    show_default=True,
    metavar="SECONDS",
    help="How long a study must be quiet to count as whole.",
)
@_certificate_option
@_ca_option
def listen(**options: Any) -> None:
    """Receive studies from named callers, and add them to the worklist, until Ctrl+C.

    With --certificate, callers must use TLS and show a trusted certificate of their own.
    """
    from msviewer.cli.pacs_arrivals import receive

    receive(**options)


def _ask_for_secret(login: Login) -> str:
    """Never an option, which the shell's history and the list of processes would show."""
    if sys.stdin.isatty():
        return click.prompt(login.value.capitalize(), hide_input=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")

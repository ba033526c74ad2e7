"""An archive that speaks DICOMweb: QIDO-RS, WADO-RS and STOW-RS."""

import re
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any

import requests
from dicomweb_client import DICOMwebClient
from pydicom.dataset import Dataset
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth

from msviewer.pacs import PacsError, credentials, network, statuses
from msviewer.pacs.archives import Archive, Login
from msviewer.pacs.connection import MOST_ANSWERS, RETRIEVAL_PATIENCE, Answers, Connection, Keep
from msviewer.pacs.outgoing import Instance
from msviewer.progress import Cancelled
from msviewer.scans import ScanError

PAGE_LENGTH = 200
_DICOM_FILES = 'multipart/related; type="application/dicom"'
_NO_ONES_UID = "2.25.0"
_ESCAPED = re.compile(r"[^A-Za-z0-9_.~*-]+")  # in a URL
_ADVICE = {
    401: "it wants a password or token, or refuses the one given",
    403: "this user is not allowed to do that",
    404: "nothing is at that address",
    429: "it is busy; try again later",
    503: "it is busy or down; try again later",
}


class _Session(requests.Session):
    """Talks to the archive's own address only: by no proxy, and following no redirection."""

    def __init__(self) -> None:
        super().__init__()
        self.trust_env = False
        self.max_redirects = 0
        self.headers["Accept"] = "application/dicom+json"
        self.latest = requests.Response()  # the client keeps a response's status and warning to itself

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        request.headers.pop("Host", None)  # the client's lacks the port
        address, mark, query = str(request.url).partition("?")
        request.url = (
            address + mark + query.replace("+", "%20").replace("%2A", "*")
        )  # as all archives read them
        self.latest = super().send(request, **options)
        if request.method == "POST":  # the client reads no receipt whose type has a parameter
            self.latest.headers["Content-Type"] = self.latest.headers.get("Content-Type", "").split(";")[0]
        return self.latest


class _TlsAdapter(HTTPAdapter):
    """Uses a given TLS context, and so the system's authorities."""

    def __init__(self, context: ssl.SSLContext) -> None:
        self._context = context
        super().__init__()

    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, **options, ssl_context=self._context)


class _Client(DICOMwebClient):
    """Adds a retrieval that gives each file's own bytes in turn, and knows whether the answer ended."""

    has_ended = False

    def study_files(self, study_uid: str, accept: str) -> Iterator[bytes]:
        address = f"{self.base_url}/studies/{requests.utils.quote(study_uid, safe='')}"
        response = self._http_get(address, headers={"Accept": accept}, stream=True)
        return self._decode_multipart_message(response, stream=True)

    def _extract_part_content(self, part: bytes) -> bytes | None:  # type: ignore[override]
        # What follows the last boundary is "--". The client would take a part that breaks off for a file.
        self.has_ended = part[:64].strip() == b"--"
        return None if self.has_ended else super()._extract_part_content(part)


class DicomWebConnection(Connection):
    """One HTTP session for each request."""

    def __init__(self, archive: Archive, secret: str = "") -> None:
        super().__init__(archive)
        self._secret = secret
        self._session = _Session()
        self._has_hung_up = False

    def echo(self) -> None:
        with self._client() as client:  # there is no echo, so this is a search that finds no one
            client.search_for_studies(limit=1, search_filters={"StudyInstanceUID": _NO_ONES_UID})

    def search(self, keys: Mapping[str, str]) -> Answers:
        filters = {keyword: value for keyword, value in keys.items() if value}
        wanted = [keyword for keyword in keys if keyword not in filters]
        widened = {keyword: _ESCAPED.sub("*", value) for keyword, value in filters.items()}
        with self._client() as client:
            answers = self._all_pages(client, filters, wanted)
            if not answers.datasets and widened != filters and not self._reads_escapes(client):
                return self._all_pages(client, widened, wanted)
        return answers

    def retrieve(self, study_uid: str, sop_classes: Sequence[str], keep: Keep) -> None:
        with self._client(RETRIEVAL_PATIENCE) as client:
            try:
                files = client.study_files(study_uid, f"{_DICOM_FILES}; transfer-syntax=*")
            except requests.HTTPError:
                if self._session.latest.status_code not in (
                    HTTPStatus.BAD_REQUEST,
                    HTTPStatus.NOT_ACCEPTABLE,
                ):
                    raise
                files = client.study_files(study_uid, _DICOM_FILES)  # uncompressed, which all must offer
            if self._session.latest.status_code == HTTPStatus.PARTIAL_CONTENT:
                raise PacsError(f"{self.archive.name} offers only a part of the study.")
            for content in files:
                keep(bytes(content))
            if not client.has_ended:
                raise network.broke_off(self.archive)

    def store(self, instances: Sequence[Instance]) -> Iterator[tuple[Instance, str]]:
        with self._client() as client:
            for instance in instances:  # singly, so that memory stays flat and a failure has a name
                if self._has_hung_up:
                    raise Cancelled
                yield instance, self._store_one(client, instance)

    def hang_up(self) -> None:
        self._has_hung_up = True
        with suppress(AttributeError, ValueError, RuntimeError, OSError):  # unless an answer is being read
            self._session.latest.raw.shutdown()

    def _all_pages(self, client: _Client, filters: dict[str, str], wanted: list[str]) -> Answers:
        """The client's own paging never ends where the archive ignores the offset."""
        found: dict[tuple[str, str], Dataset] = {}
        offset, has_more = 0, False
        while len(found) <= MOST_ANSWERS and not self._has_hung_up:
            page = client.search_for_studies(
                limit=PAGE_LENGTH, offset=offset or None, fields=wanted, search_filters=filters
            )
            known = len(found)
            for answer in map(Dataset.from_json, page):
                key = str(answer.get("StudyInstanceUID")), str(answer.get("PatientID"))
                found.setdefault(key, answer)
            is_warned = "result" in self._session.latest.headers.get("Warning", "").lower()
            if not page:
                return Answers(list(found.values()), is_cut_off=has_more or is_warned)
            has_more = is_warned
            if len(found) == known:
                return Answers(list(found.values()), is_cut_off=has_more or len(page) == PAGE_LENGTH)
            offset += len(page)
        return Answers(list(found.values())[:MOST_ANSWERS], is_cut_off=True)

    def _reads_escapes(self, client: _Client) -> bool:
        """Whether "%31" is 1 to the archive. To Debian 12's Orthanc it is not, so "Müller" matches no one."""
        address = f"{client.base_url}/studies?StudyInstanceUID={_NO_ONES_UID}"
        request = self._session.prepare_request(requests.Request("GET", address))
        request.url = f"{request.url}&limit=%31"  # preparing would have undone the escape
        return self._session.send(request, timeout=self.archive.timeout).ok

    def _store_one(self, client: _Client, instance: Instance) -> str:
        refused = f"{self.archive.name} refused it"
        try:
            receipt = client.store_instances([instance.load()])
        except ScanError as error:
            return str(error)
        except requests.HTTPError:
            code = self._session.latest.status_code
            if code in (401, 403, 404, 405):  # as would every other file
                raise
            return f"{refused} (HTTP {code})."
        for failed in receipt.get("FailedSOPSequence") or ():
            return f"{refused}: {statuses.meaning(failed.get('FailureReason') or 0)}."
        response = self._session.latest
        is_plain_success = response.status_code == HTTPStatus.OK and not response.content
        if receipt.get("ReferencedSOPSequence") or is_plain_success:
            return ""
        return f"{self.archive.name} did not confirm it (HTTP {response.status_code})."

    @contextmanager
    def _client(self, patience: int = 1) -> Iterator[_Client]:
        archive, session = self.archive, self._session
        if archive.login is not Login.NONE:
            secret = self._secret or credentials.read(archive.name, archive.url)
            if archive.login is Login.TOKEN:
                session.headers["Authorization"] = f"Bearer {secret}"
            else:  # as text it would go in Latin-1
                session.auth = HTTPBasicAuth(archive.user.encode(), secret.encode())
        if archive.is_encrypted:
            session.mount("https://", _TlsAdapter(network.tls_context(archive.ca_file, archive.certificate)))
        seconds = patience * archive.timeout
        client = _Client(
            archive.url.rstrip("/"), session, timeout=(network.connect_seconds(archive), seconds)
        )
        client.set_http_retry_params(retry=False)  # a second try of a large file would send an empty body
        try:
            yield client
        except (PacsError, Cancelled):
            raise
        except Exception as error:  # their own words quote the address, which holds what was searched for
            raise self._failure(error, seconds) from None
        finally:
            if session.latest.raw:
                session.latest.close()
            session.close()

    def _failure(self, error: Exception, seconds: float) -> PacsError:
        archive = self.archive
        causes = network.causes_of(error)
        if isinstance(error, requests.HTTPError):
            code = self._session.latest.status_code
            advice = _ADVICE.get(code, "it could not do what was asked")
            return PacsError(f"{archive.name} ({archive.address}) answered HTTP {code}: {advice}.")
        if isinstance(error, requests.TooManyRedirects):
            return PacsError(f"{archive.name} redirects to another address, which is not followed.")
        if not isinstance(error, requests.ConnectTimeout) and any(
            isinstance(e, TimeoutError) for e in causes
        ):
            return network.silent(archive, seconds)
        if isinstance(error, requests.exceptions.ChunkedEncodingError):
            return network.broke_off(archive)
        if isinstance(error, requests.ConnectionError) and isinstance(causes[-1], OSError):
            return network.unreachable(archive, error)
        return PacsError(f"{archive.name} ({archive.address}) gave an answer that is not DICOMweb.")

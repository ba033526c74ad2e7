"""Archives for the tests, each on a port of the loopback address that the test has reserved."""

import io
import json
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from pydicom import uid
from pydicom.dataset import Dataset
from pynetdicom import AE, ALL_TRANSFER_SYNTAXES, evt, sop_class

from msviewer.pacs.archives import Archive
from msviewer.pacs.entity import send_at_once
from tests.writers import mr_images

HERE = "127.0.0.1"
MANUAL = Path(__file__).parents[2] / "docs/pacs.md"
NAME = "Müller-Łęcka^Zoë"
FIND = sop_class.StudyRootQueryRetrieveInformationModelFind
GET = sop_class.StudyRootQueryRetrieveInformationModelGet
MOVE = sop_class.StudyRootQueryRetrieveInformationModelMove
_ORTHANC = Path("/usr/sbin/Orthanc")


def images(count=3, side=8, **tags):
    """A series, as datasets."""
    voxels = np.random.default_rng(0).integers(0, 1000, (side, side, count))
    return mr_images(voxels, np.eye(4), **{"PatientName": NAME, **tags})


def encoded(dataset):
    stream = io.BytesIO()
    dataset.save_as(stream, enforce_file_format=True)
    return stream.getvalue()


def save(folder, datasets):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number}.dcm" for number in range(len(datasets))]
    for path, dataset in zip(paths, datasets, strict=True):
        path.write_bytes(encoded(dataset))
    return paths


def answer(study_uid="1.2.3", **tags):
    dataset = Dataset()
    for keyword, value in {"StudyInstanceUID": study_uid, **tags}.items():
        setattr(dataset, keyword, value)
    return dataset


@contextmanager
def reserved_port():
    """A port that refuses calls until a server of the test's takes it, and that no one else is given."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((HERE, 0))
        yield holder.getsockname()[1]


@contextmanager
def orthanc(folder):
    """Orthanc as the manual sets it up, but listening on the loopback address alone."""
    settings = json.loads(re.search(r"```json\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1])
    if not (_ORTHANC.exists() and Path(settings["Plugins"][0]).exists()):
        pytest.skip("Debian's orthanc and orthanc-dicomweb are not installed")
    environment = {"TCP_NODELAY": "1", "LD_PRELOAD": _build_loopback_only(folder)}
    with ExitStack() as stack:
        http, dicom, move = (stack.enter_context(reserved_port()) for _ in range(3))
        settings |= {"HttpPort": http, "DicomPort": dicom, "SyncStorageArea": False}
        settings["DicomModalities"]["msviewer"][2] = move
        (folder / "orthanc.json").write_text(json.dumps(settings))
        log = folder / "log"
        arguments = [_ORTHANC, f"--logfile={log}", "orthanc.json"]
        process = subprocess.Popen(arguments, cwd=folder, env=environment)
        stack.callback(process.wait)
        stack.callback(process.kill)
        deadline = time.monotonic() + 60
        while not (log.exists() and "Orthanc has started" in log.read_text()):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        bound = {tuple(each.laddr) for each in psutil.Process(process.pid).net_connections()}
        assert bound == {(HERE, http), (HERE, dicom)}
        yield SimpleNamespace(
            http_port=http,
            dicom_port=dicom,
            get=Archive("get", HERE, dicom, "ORTHANC"),
            move=Archive("move", HERE, dicom, "ORTHANC", move_port=move),
            web=Archive("web", url=f"http://{HERE}:{http}/dicom-web"),
        )


def _build_loopback_only(folder):
    """The path of a library to preload, as seen from `folder`: a space or a colon in it would part it."""
    if not shutil.which("gcc"):
        pytest.skip("gcc is not installed, and without it Orthanc would listen on every address")
    source = Path(__file__).with_name("loopback_only.c")
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", "loopback_only.so", source], cwd=folder, check=True)
    return "./loopback_only.so"


@contextmanager
def dimse_archive(find=None, get=None, move=None, store=None, tls_context=None, **settings):
    """An archive with only the services for which it is given pynetdicom's handlers."""
    entity = AE("FAKE")
    entity.add_supported_context(sop_class.Verification)
    if get or store:
        entity.add_supported_context(uid.MRImageStorage, ALL_TRANSFER_SYNTAXES, scu_role=True, scp_role=True)
    entity.add_requested_context(uid.MRImageStorage, uid.ExplicitVRLittleEndian)
    handlers = [(evt.EVT_CONN_OPEN, lambda event: send_at_once(event.assoc.dul.socket))]
    services = [(find, evt.EVT_C_FIND, FIND), (get, evt.EVT_C_GET, GET), (move, evt.EVT_C_MOVE, MOVE)]
    for handler, event, model in services:
        if handler:
            handlers.append((event, handler))
            entity.add_supported_context(model)
    if store:
        handlers.append((evt.EVT_C_STORE, store))
    server = entity.start_server((HERE, 0), block=False, evt_handlers=handlers, ssl_context=tls_context)
    try:
        yield Archive("fake", HERE, server.server_address[1], "FAKE", **settings)
    finally:
        server.shutdown()


@contextmanager
def web_archive(respond, tls_context=None, **settings):
    """`respond(request)` answers by `request.reply`. A request has its `path`, `headers` and `body`."""

    class Request(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self._read_body()
            with suppress(OSError):
                respond(self)

        do_POST = do_GET

        def reply(self, status=200, body=b"", kind="application/dicom+json", **headers):
            """Without a stated length: the body ends where the connection does."""
            if isinstance(body, list):
                body = json.dumps([dataset.to_json_dict() for dataset in body]).encode()
            elif isinstance(body, Dataset):
                body = body.to_json().encode()
            self.send_response(status)
            for name, value in {"Content-Type": kind, **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        def reply_with_files(self, datasets, cut=None, status=200):
            parts = b"".join(b"--B\r\nContent-Type: x\r\n\r\n%s\r\n" % encoded(each) for each in datasets)
            self.reply(status, (parts + b"--B--\r\n")[:cut], 'multipart/related; boundary="B"')

        def _read_body(self):
            if "Transfer-Encoding" not in self.headers:
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = b""
            while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
                body += chunk
            return body

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HERE, 0), Request) as server:
        if tls_context:
            server.socket = tls_context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        scheme = "https" if tls_context else "http"
        try:
            yield Archive("fake", url=f"{scheme}://{HERE}:{server.server_port}/web", **settings)
        finally:
            server.shutdown()


@contextmanager
def stalling_port(first_bytes=b""):
    """A server that takes one call, sends these bytes, and then nothing."""
    with socket.create_server((HERE, 0)) as server, ExitStack() as calls:

        def take_call():
            calls.enter_context(server.accept()[0]).sendall(first_bytes)

        thread = threading.Thread(target=take_call, daemon=True)
        thread.start()
        yield server.getsockname()[1]
        thread.join()

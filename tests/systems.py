"""Standing in for Windows and macOS."""

import errno
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

needs_links = pytest.mark.skipif(os.name != "posix", reason="on Windows a link takes a privilege")


def run_on(monkeypatch, module, platform):
    """Only `module` is told so: the libraries must go on knowing where they are."""
    monkeypatch.setattr(module, "sys", SimpleNamespace(**vars(sys) | {"platform": platform}))


def open_files_below(folder):
    """Those that this process has open."""
    paths = (Path(file.path) for file in psutil.Process().open_files())
    return [path for path in paths if path.is_relative_to(Path(folder).resolve())]


def refuse_changes_to_open_files(monkeypatch):
    """As on Windows, no open file can be renamed, replaced or deleted, nor a folder above it be renamed."""

    def guarded(change):
        def call(*paths, **options):
            if not options and any(map(open_files_below, paths)):
                error = PermissionError(errno.EACCES, "Access is denied")
                error.winerror = 5
                raise error
            change(*paths, **options)

        return call

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))

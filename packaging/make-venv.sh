#!/bin/sh
# Builds .venv with the tested versions. Run from the repository's root.
set -eu
python=${PYTHON:-python3}

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "msviewer needs Python 3.11 or later. Name one: make PYTHON=python3.11" >&2
    exit 1
fi
if [ ! -x .venv/bin/pip ] && ! "$python" -m venv .venv; then
    echo "Python could not make a virtual environment. On Debian: sudo apt-get install python3-venv" >&2
    exit 1
fi

install() { .venv/bin/pip install --disable-pip-version-check --quiet --constraint constraints.txt "$@"; }

echo "Installing into .venv; the first time takes a few minutes."
# On Linux, PyPI's torch brings gigabytes of CUDA. Take the CPU build from pip's own sources if they have
# it, then from PyTorch's index, and only then whatever PyPI has.
if [ "$(uname)" = Linux ]; then
    torch="$(grep '^torch==' constraints.txt)+cpu"
    install "$torch" 2>/dev/null ||
        install --retries 1 --extra-index-url https://download.pytorch.org/whl/cpu "$torch" ||
        echo "No CPU build of torch was found, so the larger one from PyPI is used."
fi
install --editable '.[dev]'

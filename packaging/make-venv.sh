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
# it, and else from PyTorch's index. One that is there already, such as a GPU build, is kept.
torch=$(grep '^torch==' constraints.txt)
if [ "$(uname)" = Linux ] && ! install --no-deps --no-index "$torch" 2>/dev/null; then
    if ! install --no-deps "$torch+cpu" 2>/dev/null &&
        ! install --no-deps --index-url https://download.pytorch.org/whl/cpu "$torch+cpu"; then
        echo "No CPU build of torch can be reached. To take the one with CUDA, which is several GB, run" >&2
        echo "    .venv/bin/pip install $torch" >&2
        exit 1
    fi
fi
install --editable '.[dev]'

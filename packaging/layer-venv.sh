#!/bin/sh
# Makes a virtual environment in FOLDER that borrows the libraries of .venv, but not its msviewer.
# It takes a second and no room, and nothing installed into it can change .venv.
# Usage, from the repository's root: layer-venv.sh FOLDER
set -eu
libraries() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }

.venv/bin/python -m venv --clear --without-pip "$1"
libraries .venv >"$(libraries "$1")/borrowed.pth"

#!/bin/sh
# Installs the wheel in dist/, or else SOURCE, outside the checkout, and uses it there with no network.
# Usage, from the repository's root: check-wheel.sh [SOURCE], such as "git+file://$PWD"
set -eu
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

sh packaging/layer-venv.sh "$scratch/venv"
"$scratch/venv/bin/python" -m pip install --disable-pip-version-check --quiet --no-deps --ignore-installed \
    "${1:-$(ls "$checkout"/dist/msviewer-*.whl)}"

offline=""
if unshare --map-root-user --net true 2>/dev/null; then
    offline="unshare --map-root-user --net"
else
    echo "This system cannot take the network away from a process, so the check runs with it."
fi
cd "$scratch"
$offline env -i HOME="$scratch" PATH="$scratch/venv/bin" python "$checkout/packaging/check_installed.py" "$checkout"

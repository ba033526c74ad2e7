#!/bin/sh
# On Debian and its relatives, installs the system libraries that Qt's wheel lacks, or names the command.
set -eu
command -v dpkg-query >/dev/null || exit 0

missing=""
for package in fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libx11-xcb1 \
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 \
    libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0; do
    # Newer releases add t64 to some names.
    dpkg-query -W -f '${db:Status-Status}\n' "$package" "${package}t64" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" = 0 ]; then
    apt-get update -qq
    # shellcheck disable=SC2086
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
else
    echo "Qt needs some system libraries. Install them, then try again:" >&2
    echo "    sudo apt-get install$missing" >&2
    exit 1
fi

#!/bin/sh
# Adds this folder's msviewer to your menu, your file manager and ~/.local/bin. The folder stays where it is.
# Usage: install.sh [--remove]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/msviewer.desktop
icon=$data/icons/hicolor/scalable/apps/msviewer.svg
types=$data/mime/packages/msviewer.xml
link=$HOME/.local/bin/msviewer

case ${1:-} in
--remove)
    rm -f "$entry" "$icon" "$types"
    if [ "$(readlink "$link")" = "$here/msviewer" ]; then rm "$link"; fi
    echo "msviewer is no longer in the menu. Your reviews and settings are kept."
    ;;
"")
    case $here in *[\"\`\$\\%=]*)
        echo "A menu entry cannot hold this folder's path. Move it to one without \" \` \$ \\ % or =." >&2
        exit 1
        ;;
    esac
    mkdir -p "${entry%/*}" "${icon%/*}" "${types%/*}" "${link%/*}"
    cp "$here/msviewer.svg" "$icon"
    cp "$here/msviewer.xml" "$types"
    {
        grep -v '^Exec=' "$here/msviewer.desktop"
        printf 'Exec="%s/msviewer" open -- %%F\n' "$here"
    } >"$entry"
    if [ -e "$link" ] && [ "$(readlink "$link")" != "$here/msviewer" ]; then
        echo "$link is another installation's, and is left as it is."
    else
        ln -sf "$here/msviewer" "$link"
    fi
    echo "msviewer is in the menu, and opens DICOM and NIfTI files."
    ;;
*)
    echo "Usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime" 2>/dev/null || true; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database -q "$data/applications" || true; fi

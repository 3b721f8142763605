#!/bin/sh
# On Debian and Ubuntu, installs what Qt, Xvfb and Python's venv need. Elsewhere it does nothing.
set -eu
command -v apt-get >/dev/null || exit 0

glib=libglib2.0-0
dpkg -s libglib2.0-0t64 >/dev/null 2>&1 && glib=libglib2.0-0t64
missing=""
python3 -c "import ensurepip" 2>/dev/null || missing="python3 python3-venv"
for package in xvfb xauth libgl1 libegl1 libgl1-mesa-dri "$glib" libdbus-1-3 libfontconfig1 \
    fonts-dejavu-core libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q "ok installed" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

[ "$(id -u)" = 0 ] && as_root="" || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing

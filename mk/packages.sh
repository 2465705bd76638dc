#!/bin/sh
# usage: packages.sh GROUP...
# Installs the Debian packages of those groups (mk/packages/GROUP) that are missing. On other systems, names them.
# A line of a group is a package and the command, header or Python module that shows it to be there.
set -eu

present() {
    case $1 in
    *.h) [ -e "/usr/include/$1" ] || echo "#include <$1>" | ${CC:-cc} ${CPPFLAGS:-} -E - >/dev/null 2>&1 ;;
    /*) [ -e "$1" ] ;;
    python:*) /usr/bin/python3 -c "import ${1#python:}" 2>/dev/null ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

missing=
for group in "$@"; do
    while read -r package sign; do
        present "$sign" || missing="$missing $package"
    done <"$(dirname "$0")/packages/$group"
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "Missing, by their Debian names:$missing. Install them and run this again." >&2
    exit 1
fi
echo "Installing missing packages with apt-get:$missing"
root=
[ "$(id -u)" -eq 0 ] || root=sudo
$root apt-get update -qq
$root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >/dev/null

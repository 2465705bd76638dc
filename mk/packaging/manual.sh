#!/bin/sh
# usage: manual.sh SIMCLUSTER
# Prints the man page, made from the --help of every command.
set -eu
simcluster=$1
here=$(dirname "$0")

# The words of a command's name are the arguments.
describe() {
    help=$("$simcluster" "$@" --help)
    printf '%s\n' "$help" | awk -v name="$*" -f "$here/manual.awk"
    [ $# -gt 0 ] || echo '.SH COMMANDS'
    printf '%s\n' "$help" | sed -n '/^commands/,/^$/s/^  \(.*[^ ]\)   *.*/\1/p' | while read -r command; do
        # shellcheck disable=SC2086
        describe $command
    done
}

version=$("$simcluster" --version)
sed "s/@VERSION@/$version/; /^@HELP@$/,\$d" "$here/manual.in"
describe
sed '1,/^@HELP@$/d' "$here/manual.in"

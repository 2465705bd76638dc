#!/bin/bash
# usage: check.sh BUILD
# Installs simcluster outside the checkout in each of the three ways, and uses each as a newcomer would.
set -euo pipefail
build=$(realpath -m "$1")
make=("${MAKE:-make}" -s -j"$(nproc)")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "check-install: $*" >&2
    exit 1
}

# usage: expect TEXT COMMAND...
expect() {
    local output
    output=$("${@:2}") || fail "\`${*:2}\` failed"
    [[ $output == *"$1"* ]] || fail "\`${*:2}\` printed no \"$1\": $output"
}

use_command() {
    simcluster init >/dev/null
    expect no-lending simcluster scenario.ini
    [[ -s results/starter/summary.csv ]] || fail "the starter scenario wrote no summary"
    expect base simcluster "$prefix/share/doc/simcluster/scenarios/fairshare.ini"
}

# shellcheck disable=SC2046
use_library() {
    cp -r "$prefix"/share/doc/simcluster/docs/examples/* .
    cc -shared -fPIC -o aging.so aging.c $(pkg-config --cflags --libs simcluster)
    simcluster aging.ini --plugin aging.so --quiet
    expect $'aging\nbase\neasy' bash -c 'tail -n +2 results/aging/summary.csv | cut -d, -f1 | sort -u'
    cc -o shared compare.c $(pkg-config --cflags --libs simcluster)
    expect '[libsimcluster.so.1]' readelf -d shared
    expect 'aging: ' ./shared aging.ini aging.so
    local flags
    flags=$(pkg-config --static --cflags --libs simcluster)
    # shellcheck disable=SC2086
    cc -o static compare.c ${flags/-lsimcluster/-l:libsimcluster.a}
    [[ $(readelf -d static) != *libsimcluster* ]] || fail "the static program needs the shared library"
    expect "$(./shared aging.ini aging.so)" ./static aging.ini aging.so
}

called_names() {
    grep -oE '\b(sim|simcluster)_[a-z_]+\(' | tr -d '(' | sort -u
}

# Inline functions and the types of callbacks have no symbol.
declared() {
    comm -23 <(cc -E -P "$@" | called_names) <(cc -E -P "$@" | grep -E '^(static inline|typedef) ' | called_names) |
        grep -vE '^sim_time$|_hook$'
}

defined() {
    nm --defined-only --extern-only --format=just-symbols "$@" | grep -vE '^$|:$' | sort
}

check_symbols() {
    local headers=$prefix/include/simcluster libdir=$1
    diff <(declared "$headers"/*.h) <(defined -D "$libdir/libsimcluster.so") || fail "the shared library's symbols"
    diff <(declared "$headers"/*.h) <(defined "$libdir/libsimcluster.a") || fail "the static library's symbols"
    diff <(declared "$headers/policy.h") <(defined -D "$prefix/bin/simcluster" | grep '^sim_') ||
        fail "the command's symbols for plug-ins"
}

completions() {
    COMP_WORDS=("$@")
    COMP_CWORD=$(($# - 1))
    _simcluster simcluster
    echo "${COMPREPLY[*]}"
}

check_help() {
    # shellcheck disable=SC1091
    source "$prefix/share/bash-completion/completions/simcluster"
    expect check completions simcluster ch
    expect scenario.ini completions simcluster sc
    expect generate completions simcluster trace g
    expect --markdown completions simcluster keys --m
    expect 'no-lending no-quotas' completions simcluster scenario.ini --variant no
    gzip -cdf "$prefix"/share/man/man1/simcluster.1* | groff -man -ww -Tascii -P-cbou >manual 2>complaints
    [[ ! -s complaints ]] || fail "the man page: $(cat complaints)"
    expect 'simcluster trace generate' cat manual
    expect '--shard I/N' cat manual
}

# usage: try NAME PREFIX LIBDIR
try() (
    prefix=$2
    export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$3/pkgconfig
    cd "$(mktemp -d -p "$work")"
    use_command
    use_library
    check_symbols "$3"
    check_help
    echo "check-install: $1 works"
)

# usage: try_source NAME FOLDER [MAKE_VARIABLE...]
try_source() {
    local prefix=$work/$1
    local in_source=("${make[@]}" -C "$2" BUILD=build PREFIX="$prefix" "${@:3}")
    "${in_source[@]}" install
    mv "$2" "$2.away"
    try "$1" "$prefix" "$prefix/lib"
    mv "$2.away" "$2"
    "${in_source[@]}" uninstall
    [[ -z $(find "$prefix" ! -type d) ]] || fail "uninstall left $(find "$prefix" ! -type d)"
}

"${make[@]}" BUILD="$1" deb dist
version=$("$build/simcluster" --version | cut -d' ' -f2)

package=("$build/simcluster_${version}_"*.deb)
expect libgsl dpkg-deb --field "${package[0]}" Depends
dpkg-deb --extract "${package[0]}" "$work/root"
libdir=$work/root/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
PKG_CONFIG_SYSROOT_DIR=$work/root LD_LIBRARY_PATH=$libdir try package "$work/root/usr" "$libdir"

tar -xzf "$build/simcluster-$version.tar.gz" -C "$work"
try_source archive-with-clang "$work/simcluster-$version" CC=clang WERROR=1

if [[ -e .git ]]; then
    git clone --quiet "file://$PWD" "$work/checkout"
    try_source clone "$work/checkout"
else
    echo "check-install: this is no git checkout, so a clone was not tried"
fi

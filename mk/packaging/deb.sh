#!/bin/sh
# usage: deb.sh FOLDER VERSION MAINTAINER
# Packs what was installed into FOLDER/debian/simcluster, as a .deb beside FOLDER.
set -eu
umask 022
cd "$1"
root=debian/simcluster
architecture=$(dpkg --print-architecture)

strip --strip-unneeded "$root"/usr/bin/simcluster "$root"/usr/lib/*/libsimcluster.so.*.*
strip --strip-debug "$root"/usr/lib/*/libsimcluster.a
gzip -9n "$root"/usr/share/man/man1/simcluster.1

size=$(du -sk "$root" | cut -f1)
mkdir "$root"/DEBIAN

# dpkg-shlibdeps wants to run in a source package.
printf 'Source: simcluster\n\nPackage: simcluster\nArchitecture: any\n' >debian/control
depends=$(dpkg-shlibdeps -O "$root"/usr/bin/simcluster "$root"/usr/lib/*/libsimcluster.so.*.*)

cat >"$root"/DEBIAN/control <<END
Package: simcluster
Version: $2
Architecture: $architecture
Maintainer: $3
Installed-Size: $size
Depends: ${depends#shlibs:Depends=}
Suggests: bash-completion, gcc | c-compiler, pkgconf
Section: science
Priority: optional
Description: simulator for cluster scheduling policies
 Replays a job trace against modelled nodes and schedulers, compares variants
 of their settings, and explains every wait. With the command come the library
 and the headers for writing a policy.
END
echo 'activate-noawait ldconfig' >"$root"/DEBIAN/triggers
echo "libsimcluster ${2%%.*} simcluster (>= $2)" >"$root"/DEBIAN/shlibs
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" "../simcluster_$2_$architecture.deb"

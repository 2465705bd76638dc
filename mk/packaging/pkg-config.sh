#!/bin/sh
# usage: pkg-config.sh PREFIX LIBDIR INCLUDEDIR VERSION LINK_FLAGS STATIC_LINK_FLAGS
# Prints simcluster.pc.
set -eu

escaped() {
    printf '%s' "$1" | sed 's/[ #]/\\&/g'
}

cat <<END
prefix=$(escaped "$1")
libdir=$(escaped "$2")
includedir=$(escaped "$3")

Name: simcluster
Description: Discrete-event simulator for cluster scheduling policies
Version: $4
Cflags: -I\${includedir}
Libs: -L\${libdir} $5 -lsimcluster
Libs.private: $6
END

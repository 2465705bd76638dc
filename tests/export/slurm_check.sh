#!/bin/bash
# usage: slurm_check.sh SIMCLUSTER SCENARIO...
# Gives each variant's export to a real slurmctld and slurmdbd, which must log no error about it. What they then show is
# imported, and must export to the same settings.
# Run in network and process namespaces of its own, so that only loopback exists and no daemon outlives it.
set -euo pipefail
simcluster=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export SLURM_CONF=$work/slurm.conf PATH=$PATH:/usr/sbin

fail() {
    echo "FAILED: $1" >&2
    tail -n 8 "$work"/*.log >&2
    exit 1
}

await() {
    local deadline=$((SECONDS + 120))
    until "$@" >/dev/null 2>&1; do
        [ "$SECONDS" -lt "$deadline" ] || fail "waited too long for $*"
        sleep 0.3
    done
}

start_services() {
    ip link set lo up
    # The resolver gives no IPv4 address to a host that has only 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    chmod 755 "$work"
    mungekey --create --keyfile="$work/munge.key"
    munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munged.pid" \
        --seed-file="$work/munge.seed" >"$work/munged.log" 2>&1 &
    mariadb-install-db --no-defaults --datadir="$work/database" >"$work/database.log" 2>&1
    mariadbd --no-defaults --user=root --datadir="$work/database" --socket="$work/database.socket" \
        --bind-address=127.0.0.1 --skip-grant-tables >>"$work/database.log" 2>&1 &
    await test -S "$work/munge.socket" -a -S "$work/database.socket"
}

# What a site's slurm.conf has besides. Nodes get addresses on loopback, where nothing answers.
site_lines() {
    cat <<CONF
ClusterName=check
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
StateSaveLocation=$work/state
SlurmctldPidFile=$work/slurmctld.pid
ProctrackType=proctrack/pgid
MailProg=/bin/true
PrivateData=cloud
ResumeProgram=/bin/true
SuspendProgram=/bin/true
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePass=$work/munge.socket
CONF
    grep -q '^AuthInfo=' "$1" || echo "AuthInfo=socket=$work/munge.socket"
    sed "s|^AuthInfo=|&socket=$work/munge.socket,|" "$1" |
        awk '/^NodeName/ { last = match($1, /[0-9]+\]$/) ? substr($1, RSTART) + 1 : 1
                           $0 = $0 " NodeAddr=127.0." NR ".[1-" last "]" } 1'
}

start_slurm() {
    rm -rf "$work/state"
    mkdir "$work/state"
    site_lines "$work/export/slurm.conf" >"$SLURM_CONF"
    install -m 600 /dev/stdin "$work/slurmdbd.conf" <<CONF
AuthInfo=socket=$work/munge.socket
DbdHost=localhost
SlurmUser=root
PidFile=$work/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
StorageLoc=check$checked
CONF
    slurmdbd -D >"$work/slurmdbd.log" 2>&1 &
    daemons=($!)
    await sacctmgr -i add cluster check
    slurmctld -D -c -i >"$work/slurmctld.log" 2>&1 &
    daemons+=($!)
    await scontrol show config
}

# The settings of an export, less defaults, and what Slurm does not show or shows in an order of its own.
settings_of() {
    local inherited
    inherited=$(sed -n 's/^PreemptMode=//p' "$1"/slurm.conf)
    cat "$1"/slurm.conf "$1"/sacctmgr.sh 2>/dev/null | grep -v '^#' | grep -Ev '^(SuspendExcNodes|ResumeTimeout)=' |
        sed "/^PartitionName/s/ PreemptMode=${inherited:-off}//" |
        sed -E '/^PartitionName/s/ Nodes=[^ ]*//; s/=associations,/=/; s/ (Fairshare=1|Priority=0)( |$)/\2/g' | grep -Ev ' set$|^$' |
        tr '[:upper:]' '[:lower:]' | sort
}

check() {
    rm -rf "$work/export" "$work/shown" "$work/again"
    "$simcluster" export slurm "$1" --variant "$2" -o "$work/export" >"$work/export.log" 2>&1
    start_slurm
    if [ -e "$work/export/sacctmgr.sh" ]; then
        sh "$work/export/sacctmgr.sh" <<<y >"$work/sacctmgr.log" 2>&1 || true
        ! grep -Ei 'error|unknown|invalid|problem|bad ' "$work/sacctmgr.log" || fail "sacctmgr refused $1, $2"
    fi
    mkdir "$work/shown"
    for what in config node partition; do
        scontrol show $what >"$work/shown/$what"
    done
    sacctmgr -P show qos >"$work/shown/qos"
    sacctmgr dump check file="$work/shown/dump" >/dev/null 2>&1
    kill "${daemons[@]}"
    wait "${daemons[@]}" || true
    ! grep -E 'error|fatal' "$work/slurmctld.log" | grep -Ev "$EXPECTED" || fail "slurmctld refused $1, $2"
    "$simcluster" import "$work/shown" >"$work/shown.ini" 2>"$work/import.log" || fail "import refused what Slurm showed"
    "$simcluster" export slurm "$work/shown.ini" -o "$work/again" >"$work/export.log" 2>&1
    diff <(settings_of "$work/export") <(settings_of "$work/again") || fail "Slurm holds other settings for $1, $2"
}

# A first start has no saved state, and MPI is not installed.
EXPECTED='state file|NOTE: Trying backup|pmix'
checked=0
start_services
for scenario in "$@"; do
    mapfile -t variants < <(sed -n 's/^\[variant \(.*\)\]/\1/p' "$scenario")
    for variant in base "${variants[@]}"; do
        check "$scenario" "$variant"
        checked=$((checked + 1))
    done
done
echo "$(slurmctld -V): $checked exports accepted, and shown back with the same settings"

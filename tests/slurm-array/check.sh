#!/bin/bash
# usage: check.sh SIMCLUSTER SCENARIO
# Run in network and process namespaces of its own, so that only loopback exists and no daemon outlives it.
set -euo pipefail
simcluster=$1 scenario=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export SLURM_CONF=$work/slurm.conf PATH=$PATH:/usr/sbin

fail() {
    echo "FAILED: $1" >&2
    tail -n 20 "$work"/*.log "$work"/array/shards-4/*.log >&2
    exit 1
}

await() {
    local deadline=$((SECONDS + 300))
    until "$1"; do
        [ "$SECONDS" -lt "$deadline" ] || fail "waited too long for $1"
        sleep 0.5
    done
}

munge_is_up() { [ -S "$work/munge.socket" ]; }
node_is_idle() { [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; }
queue_is_empty() { local jobs && jobs=$(squeue --noheader) && [ -z "$jobs" ]; }

start_slurm() {
    ip link set lo up
    # The resolver gives no IPv4 address to a host that has only 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    chmod 755 "$work"
    mkdir "$work/state" "$work/spool"
    cat >"$SLURM_CONF" <<CONF
ClusterName=check
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/pgid
MailProg=/bin/true
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=node NodeAddr=127.0.0.1 CPUs=2
PartitionName=batch Nodes=node
CONF
    mungekey --create --keyfile="$work/munge.key"
    munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munged.pid" \
        --seed-file="$work/munge.seed" >"$work/munged.log" 2>&1 &
    await munge_is_up
    slurmctld -D >"$work/slurmctld.log" 2>&1 &
    slurmd -D -N node >"$work/slurmd.log" 2>&1 &
    await node_is_idle
}

submit_and_wait() {
    sh "$work/submit.sh" --partition=batch
    await queue_is_empty
}

start_slurm
"$simcluster" "$scenario" --quiet -o "$work/whole"
"$simcluster" sbatch "$scenario" --shards 4 -o "$work/array" >"$work/submit.sh"

# A file where its folder belongs makes one shard fail.
mkdir -p "$work/array/shards-4"
touch "$work/array/shards-4/shard-2"
submit_and_wait
[ ! -e "$work/array/shards-4/merge.log" ] || fail "the merge ran although a shard had failed"

rm "$work/array/shards-4/shard-2"
submit_and_wait
[ "$(cat "$work"/array/shards-4/*.log | grep -c 'already done')" = 3 ] || fail "a finished shard was run again"
diff -r -x shards-4 "$work/whole" "$work/array" || fail "the merged reports differ from those of one run"
echo "$(sinfo --version): 4 merged shards equal one run in all $(find "$work/whole" -type f | wc -l) files"

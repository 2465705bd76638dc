#!/bin/sh
# Collects what `simcluster import` reads from a Slurm cluster. It only reads, and needs no administrator's rights.
# With PrivateData in slurm.conf, Slurm shows other users' jobs and accounts only to operators, so run it as one then.
#
# usage: sh collect-site.sh START [FOLDER]     START is the first day of the history, such as 2025-01-01
#
# The files hold the names of users and the commands that submitted their jobs. All times in them are in UTC.
set -u
start=${1:?give the first day of the history, such as 2025-01-01}
folder=${2:-site}
export TZ=UTC LC_ALL=C SLURM_TIME_FORMAT=standard SLURM_BITSTR_LEN=0
if [ -n "$(ls -A "$folder" 2>/dev/null)" ]; then
    echo "$folder is not empty; name another folder" >&2
    exit 2
fi
mkdir -p "$folder" || exit 1
missing=

# collect FILE COMMAND...: a listing that Slurm refuses is left out, and the others are still collected.
collect() {
    file=$folder/$1
    shift
    if ! "$@" >"$file"; then
        missing="$missing ${file##*/}"
        rm -f "$file"
    elif head -n 1 "$file" | grep -q '^No .* in the system'; then
        rm -f "$file"
    fi
}

history() {
    columns=JobID,User,Account,Partition,QOS
    sacct --helpformat | grep -qw SubmitLine && columns=$columns,SubmitLine
    columns=$columns,Submit,Eligible,Start,End,Elapsed,Timelimit,State,NNodes,NCPUS,ReqTRES,AllocTRES,NodeList
    echo "# history_start = $start"
    sacct -a -X -D -P -S "$start" -E now -o "$columns,Reservation,Reason,Constraints"
}

collect config.txt scontrol show config
[ -f "$folder/config.txt" ] || exit 1
cluster=$(sed -n 's/^ClusterName *= *//p' "$folder/config.txt")
grep -Eq '^PrivateData *=.*(jobs|accounts|users|usage|events|reservations)' "$folder/config.txt" &&
    echo "PrivateData is set, so the files are complete only if you are an operator" >&2

limits=GrpJobs,GrpJobsAccrue,GrpSubmitJobs,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpWall,MaxTRES,MaxTRESMins,MaxTRESPerNode,MaxWall
collect partitions.txt scontrol -a show partition
collect nodes.txt scontrol -a show node
# Only Slurm 25.05 and later have topoconf, which lists the topologies of all partitions.
if grep -qs ' Topology=' "$folder/partitions.txt"; then
    collect topology.yaml scontrol show topoconf
elif grep -Eq '^TopologyPlugin *= *topology/(tree|block)' "$folder/config.txt"; then
    collect topology.txt scontrol show topology
fi
collect accounts.psv sacctmgr -P show assoc tree cluster="$cluster" \
    format="Cluster,Account,User,ParentName,Partition,Fairshare,Priority,QOS,DefaultQOS,$limits,MaxJobs,MaxJobsAccrue,MaxSubmitJobs"
collect qos.psv sacctmgr -P show qos \
    format="Name,Priority,Flags,Preempt,PreemptMode,PreemptExemptTime,GraceTime,UsageFactor,UsageThreshold,MinTRES,$limits,MaxTRESPU,MaxJobsPU,MaxJobsAccruePU,MaxSubmitJobsPU,MaxTRESPA,MaxJobsPA,MaxJobsAccruePA,MaxSubmitJobsPA"
collect events.psv sacctmgr -P show event cluster="$cluster" start="$start" format=NodeName,Start,End,State
collect past-reservations.psv sacctmgr -P show reservation cluster="$cluster" start="$start" \
    format=Name,Start,End,NodeNames,Flags,TRES
collect history.psv history

# These describe one instant, so they are taken together.
collect reservations.txt scontrol show reservation
collect queue.txt scontrol -a -o show job
collect usage.psv sshare -a -P -o Account,User,RawShares,RawUsage

[ -z "$missing" ] || echo "Slurm did not give:$missing" >&2
echo "Next: simcluster import $folder > site.ini"

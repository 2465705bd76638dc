#!/bin/bash
# Runs the commands that the manual shows, and compares what they print with what it quotes.
#
# usage: transcripts.sh SIMCLUSTER [--rewrite]
#
# In a `console` block, each line that begins with "$ " is a command, which must succeed, and the other lines are its
# output. An `ini` block whose first line is "; NAME.ini" is saved under that name.
set -euo pipefail

readonly pages=(README.md docs/tutorial.md docs/workloads.md docs/pull-request.md docs/planning.md)
program=$(realpath "$1")
readonly program mode=${2:-}
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

make_clone() {
    mkdir -p "$1/build"
    cp -r scenarios traces "$1"
    cp -r docs/examples/kubernetes "$1/site"
    ln -s "$program" "$1/build/simcluster"
}

run_command() {
    local clone=$1 command=$2
    (cd "$clone" && PATH="$clone/build:$PATH" bash -o pipefail -c "$command" 2>&1 </dev/null) ||
        { echo "This failed: $command" >&2 && return 1; }
}

# Copies a page from standard input, with fresh output in its console blocks.
replay_page() {
    local clone=$1 line block='' saved=''
    while IFS= read -r line; do
        if [[ $line == '```'* ]]; then
            block=${line#'```'} saved=''
        elif [[ $block == console && $line != '$ '* ]]; then
            continue
        elif [[ $block == ini && -z $saved && $line =~ ^\;\ ([a-z-]+\.ini)$ ]]; then
            saved=$clone/${BASH_REMATCH[1]}
        fi
        printf '%s\n' "$line"
        [[ -z $saved ]] || printf '%s\n' "$line" >>"$saved"
        [[ $block != console || $line != '$ '* ]] || run_command "$clone" "${line#'$ '}"
    done
}

status=0
for page in "${pages[@]}"; do
    make_clone "$scratch/$page"
    replay_page "$scratch/$page" <"$page" >"$scratch/fresh"
    if [[ $mode == --rewrite ]]; then
        cp "$scratch/fresh" "$page"
    elif ! diff -u "$page" "$scratch/fresh"; then
        echo "$page quotes other output. If the new one is right, run make transcripts and check the text around it." >&2
        status=1
    fi
done
exit $status

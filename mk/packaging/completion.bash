# Bash completion for simcluster. Commands and options come from its --help, and variants from the scenario.

_simcluster_offer() {
    local word
    while IFS= read -r word; do
        [[ -n $word && $word == "$1"* ]] && COMPREPLY+=("$word")
    done
}

_simcluster_commands() {
    sed -n '/^commands/,/^$/s/^  \([a-z]* \)\{0,1\}\([a-z][a-z]*\)   *.*/\2/p' <<<"$1"
}

_simcluster_variants() {
    local word
    echo base
    for word in "${COMP_WORDS[@]}"; do
        [[ $word == *.ini && -f $word ]] && sed -n 's/^[[:space:]]*\[variant[ .]\([^]]*\)\].*/\1/p' -- "$word"
    done
}

_simcluster() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} depth=1 help
    local command=("${1/#\~/$HOME}")
    COMPREPLY=()
    help=$("${command[@]}" --help 2>/dev/null)
    while ((depth < COMP_CWORD)) && _simcluster_commands "$help" | grep -qxF -- "${COMP_WORDS[depth]}"; do
        command+=("${COMP_WORDS[depth++]}")
        help=$("${command[@]}" --help 2>/dev/null)
    done
    if [[ $previous == --variant ]]; then
        _simcluster_offer "$current" < <(_simcluster_variants)
    elif [[ $current == -* ]]; then
        _simcluster_offer "$current" < <(sed -n '/^options:/,/^$/s/^ *\(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p' <<<"$help")
    elif [[ ${command[1]-} == keys && $previous != --plugin ]]; then
        _simcluster_offer "$current" < <("${command[@]}" | sed -n 's/^\[\([a-z]*\).*/\1/p')
    elif [[ ${command[1]-} == export ]] && ((COMP_CWORD == 2)); then
        _simcluster_offer "$current" < <(printf '%s\n' hyperpod kueue slurm)
    elif ((depth == COMP_CWORD)); then
        _simcluster_offer "$current" < <(_simcluster_commands "$help")
        if ((depth == 1)); then
            compopt -o filenames 2>/dev/null
            _simcluster_offer "" < <(compgen -d -- "$current"; compgen -f -X '!*.ini' -- "$current")
        fi
    fi
    return 0
}

complete -o default -F _simcluster simcluster

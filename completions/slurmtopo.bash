# bash completion for slurmtopo. The program itself says what may come next.

_slurmtopo() {
    local word line
    local -a words=()
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        word=${word//[\"\'\\]/}
        words+=("${word/#\~\//$HOME/}")
    done
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in
            :files) compopt -o default ;;
            :directories) compopt -o dirnames ;;
            *) COMPREPLY+=("${line%%$'\t'*}") ;;
        esac
    done < <("${1/#\~\//$HOME/}" complete -- "${words[@]}" 2> /dev/null)
}

complete -F _slurmtopo slurmtopo

# Completion for ibweave. The words come from its --help, so they are those of the installed version.
# The versions of CLI11 indent the options differently.

_ibweave() {
    local current=${COMP_WORDS[COMP_CWORD]} words
    if [ "$COMP_CWORD" -eq 1 ] && [[ $current != -* ]]; then
        words=$("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    elif [[ $current == -* ]]; then
        words=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD > 1}" --help 2>/dev/null |
            sed -nE 's/^ {2,10}(-., *)?(--[A-Za-z-]+(, ?--[A-Za-z-]+)*).*/\2/p' | tr , ' ')
    elif [ "$COMP_CWORD" -eq 2 ] && [ "${COMP_WORDS[1]}" = generate ]; then
        words=$("$1" generate --help | sed -n 's/^ \{4,\}\([a-z+]\+\) [A-Z].*/\1/p')
    elif [ "$3" = --engine ]; then
        words=$("$1" route --help | sed -n 's/^ *--engine NAME *\([^.]*\).*/\1/p' | tr -d ,)
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _ibweave ibweave

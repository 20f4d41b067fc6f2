# shellcheck shell=bash
# Bash completion for BDMPI's commands. Their own --help supplies the words.

# _bdmpi_reply WORDS: those that begin as the current word does.
_bdmpi_reply() { mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}"); }

# The lines of stdin that describe an option, without their descriptions.
_bdmpi_forms() { sed -nE 's/^  (-[^ ,]+(, -[^ ]+)*( [A-Z][^ ]*)*)(,?$| .*)/\1/p'; }

_bdmpi_options() { _bdmpi_forms | grep -oE -- '(^| )--?[a-zA-Z][a-z0-9-]*'; }

_bdmpi_launcher() {
  local help at values
  help=$("$1" --help 2>/dev/null)
  COMPREPLY=()
  # What follows a program is its own, up to a colon.
  for ((at = COMP_CWORD; at > 1; --at)); do [[ ${COMP_WORDS[at - 1]} != : ]] || break; done
  for (( ; at < COMP_CWORD; ++at)); do
    [[ ${COMP_WORDS[at]} == -* ]] || return 0
    values=$(_bdmpi_forms <<<"$help" | grep -E -- "(^| )${COMP_WORDS[at]//[^a-zA-Z-]/}(,| |$)" | grep -oE ' [A-Z]' | wc -l)
    ((at += values))
  done
  if ((at == COMP_CWORD)) && [[ ${COMP_WORDS[at]} == -* ]]; then _bdmpi_reply "$(_bdmpi_options <<<"$help")"; fi
}

_bdmpi_tool() {
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    _bdmpi_reply "$("$1" --help 2>/dev/null | sed -nE '/^  bd/d; s/^  ([a-z]+) .*/\1/p')"
  elif [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
    _bdmpi_reply "$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | _bdmpi_options)"
  elif ((COMP_CWORD == 2)); then
    # As in "run ALGORITHM FILE   compute one of: bfs lcc" and "gen KIND   make a kron, uniform or grid graph".
    _bdmpi_reply "$("$1" --help 2>/dev/null | sed -nE "/^  ${COMP_WORDS[1]//[^a-z]/} (ALGORITHM|KIND) /{
      s/.*one of: //p; s/^[^,]* ([a-z]+, .* or [a-z]+).*/\\1/; s/,| or / /gp}")"
  fi
}

complete -o default -F _bdmpi_launcher bdmpiexec bdmprun
complete -o default -F _bdmpi_tool bdgraph bdprof

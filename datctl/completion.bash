# SPDX-License-Identifier: BSD-2-Clause
# Bash completion for datctl.
# shellcheck shell=bash

_datctl() {
	local current=$2 previous=$3 command='' word choices=()
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ -n $command || ! $word =~ ^(list|info|env|check|generate)$ ]] || command=$word
	done

	if [[ $previous == -o || $previous == --output ]]; then
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -f -- "$current")
		return
	elif [[ $current == -* ]]; then
		choices=(--json --verbose --help --version)
		[[ $command != generate ]] || choices+=(--output)
	elif [[ -z $command ]]; then
		choices=(list info env check generate)
	elif [[ $command == info || $command == check ]]; then
		mapfile -t choices < <("${1/#\~\//$HOME/}" list --json 2>/dev/null |
			sed -n 's/^ *"name": "\([^\\]*\)",$/\1/p')
	fi

	# Not compgen -W, which would expand a name such as $(command).
	COMPREPLY=()
	for word in "${choices[@]}"; do
		[[ $word != "$current"* ]] || COMPREPLY+=("$(printf %q "$word")")
	done
}

complete -F _datctl datctl

#!/bin/sh
# ssh-keygen runs this for a signing key's passphrase. Git commits in a session of its own, which has no /dev/tty.
exec <"$BELAY_TERMINAL" 2>"$BELAY_TERMINAL"
settings=$(stty -g)
trap 'stty "$settings"; echo >&2' EXIT
trap 'exit 1' INT TERM
stty -echo
printf '\r\033[K%s' "$1" >&2
IFS= read -r passphrase || exit 1
printf '%s\n' "$passphrase"

#!/usr/bin/env bash
# Stands first on a check's PATH as node, python or go. It puts back the probe where a script has set the variable that
# loads it, has `go test` write a profile, and starts the real program.
name=${0##*/}
here=${0%/*}
rest=":$PATH:"
rest=${rest//":$here:"/:}
rest=${rest:1:${#rest}-2}
# A version manager may look for the program on PATH in its turn, and find this again.
[ "${BELAY_SHIMMED-}" = "$$" ] && PATH=$rest
export BELAY_SHIMMED=$$
program=$(PATH=$rest; command -v "$name") || exit 127
[ -n "${BELAY_PROBE-}" ] || exec "$program" "$@"

case $name in
node)
  [[ ${NODE_OPTIONS-} == *"$BELAY_PROBE_NODE"* ]] || export NODE_OPTIONS="$BELAY_PROBE_NODE ${NODE_OPTIONS-}"
  ;;
go)
  words=" $* ${GOFLAGS-} "
  if [ "${1-}" = test ] && ! [[ $words =~ \ --?(c|C|o|fuzz|list|exec)[=\ ] ]]; then
    profile=$BELAY_PROBE/go-$$.out
    # Only then does it name the tests that pass.
    [[ $words =~ \ --?(v|json)[=\ ] ]] || set -- test -v "${@:2}"
    if [[ $words =~ \ --?coverprofile[=\ ]([^ ]+) ]]; then
      own=${BASH_REMATCH[1]}
      "$program" "$@"
      status=$?
      cp -- "$own" "$profile" 2>/dev/null
      exit $status
    fi
    # The project's own percentages stay as they are.
    [[ $words =~ \ --?cover ]] && packages= || packages=${BELAY_PROBE_GO:+-coverpkg=$BELAY_PROBE_GO}
    exec "$program" test "-coverprofile=$profile" $packages "${@:2}"
  fi
  ;;
*)
  [[ ":${PYTHONPATH-}:" == *":$BELAY_PROBE:"* ]] || export PYTHONPATH=$BELAY_PROBE${PYTHONPATH:+:$PYTHONPATH}
  ;;
esac
exec "$program" "$@"

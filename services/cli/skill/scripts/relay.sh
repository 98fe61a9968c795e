#!/bin/sh
# Passes a .napkin file through a studio's relay, which is not private storage. It needs only curl.
#   relay.sh send FILE SUMMARY   prints the link, in JSON
#   relay.sh read LINK FILE      saves the sketch as a new file
set -eu
origin=${AGENTIC_HTML_SERVER:-$(cat "$(dirname "$0")/origin" 2>/dev/null || echo http://127.0.0.1:4173)}
origin=${origin%/}
fail() { echo "error: $1" >&2 && exit 1; }

# The key goes in on a descriptor, since other users can read a command line.
call() {
  curl --silent --show-error --fail-with-body --header @/dev/fd/3 "$@" 3<<HEADER
${AGENTIC_HTML_API_KEY:+Authorization: Bearer $AGENTIC_HTML_API_KEY}
HEADER
}

as_json_string() {
  printf '"%s"' "$(printf %s "$1" | tr '\000-\037' ' ' | sed 's/["\\]/\\&/g')"
}

case "${1:-} $#" in
  "send 3")
    [ -r "$2" ] || fail "$2 cannot be read"
    { printf '{"summary":%s,"napkin":' "$(as_json_string "$3")" && cat -- "$2" && printf '}'; } |
      call --header 'Content-Type: application/json' --data-binary @- "$origin/relay"
    ;;
  "read 3")
    [ ! -e "$3" ] || fail "$3 exists; choose a new name"
    # Only the link's token is used, so the key goes to no other server.
    sketch=$(call "$origin/relay/${2##*/relay/}/file") || fail "the relay answered: $sketch"
    printf '%s\n' "$sketch" >"$3"
    ;;
  *) fail "usage: relay.sh send FILE SUMMARY, or relay.sh read LINK FILE" ;;
esac

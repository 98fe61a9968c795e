#!/bin/sh
# Installs the agentic-html binary of a release, if its archive matches the release's SHA256SUMS.
set -eu

# The folder that holds the release's files. The release workflow fills it in, in the copy that it attaches.
from=
to=${HOME:-}/.local/bin

die() { echo "error: $*" >&2 && exit 1; }
usage() { echo "usage: sh install.sh [--from URL-OF-THE-RELEASE'S-FILES] [--to FOLDER]" >&2 && exit 2; }

# As Rust names it.
platform() {
  case $(uname -s)-$(uname -m) in
    Linux-x86_64) echo x86_64-unknown-linux-gnu ;;
    Linux-aarch64 | Linux-arm64) echo aarch64-unknown-linux-gnu ;;
    Darwin-arm64) echo aarch64-apple-darwin ;;
    *) die "this script has no archive for $(uname -sm). Use npm, or build from source with cargo install." ;;
  esac
}

download() {
  curl --fail --silent --show-error --location --proto-redir =https --connect-timeout 30 --max-time 1800 \
    --output "$scratch/$1" "${from%/}/$1" || die "could not download ${from%/}/$1. Nothing was installed."
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d' ' -f1
}

# All of it is in functions, so a download of this script that breaks off does nothing.
main() {
  while [ $# -gt 0 ]; do
    [ $# -ge 2 ] || usage
    case $1 in
      --from) from=$2 ;;
      --to) to=$2 ;;
      *) usage ;;
    esac
    shift 2
  done
  [ -n "$from" ] || usage
  # The sums come from the same place as the archive, so they prove nothing over plain HTTP.
  echo "$from" | grep -Eq '^(https://|http://(127\.0\.0\.1|localhost)(:[0-9]+)?(/|$))' ||
    die "--from must be an https URL."
  command -v curl >/dev/null || die "this script needs curl."
  target=$(platform)

  scratch=$(mktemp -d) draft=
  trap 'rm -rf "$scratch" ${draft:+"$draft"}' EXIT
  trap 'exit 1' HUP INT TERM
  download SHA256SUMS
  line=$(grep -E "^[0-9a-f]{64} [ *]agentic-html-[0-9A-Za-z.+-]+-$target\.tar\.gz$" "$scratch/SHA256SUMS" | head -1)
  [ -n "$line" ] || die "SHA256SUMS lists no archive for $target. Nothing was installed."
  archive=${line##*[ *]}
  download "$archive"
  [ "$(sha256 "$scratch/$archive")" = "${line%% *}" ] ||
    die "$archive does not match its checksum. Nothing was installed. Try again, and report it if it persists."

  # Beside its place, so that the old binary is replaced in one step, and only by one that runs.
  mkdir -p "$to"
  draft=$(mktemp "$to/.agentic-html.XXXXXX")
  tar -xzOf "$scratch/$archive" "${archive%.tar.gz}/agentic-html" >"$draft"
  chmod 755 "$draft"
  version=$("$draft" --version) || die "the binary does not run here. Build from source with cargo install."
  mv -f "$draft" "$to/agentic-html"
  echo "Installed $version in $to."
  case :$PATH: in
    *:"$to":*) ;;
    *) echo "Add that folder to your PATH." ;;
  esac
}

main "$@"

#!/bin/sh
# Installs the agentic-html skill in this folder, for Claude Code, Codex, Cursor or VS Code.
#   sh install.sh [--dry-run] claude|codex|cursor|vscode ...
set -eu

# put FILE: installs its input there. A copy shows next time whether the file was changed since.
put() {
  file=$skill/$1 copy=$skill/.installed/$1.orig
  cat >"$incoming"
  if cmp -s "$incoming" "$file"; then return; fi
  if [ -e "$file" ] && ! cmp -s "$file" "$copy"; then
    kept=$file.local
    while [ -e "$kept" ]; do kept=$kept.local; done
    echo "changed locally: $file (your version goes to $kept)"
    $is_dry_run || mv -- "$file" "$kept"
  fi
  echo "write: $file"
  $is_dry_run && return
  mkdir -p -- "${file%/*}" "${copy%/*}"
  cat "$incoming" >"$file"
  cat "$incoming" >"$copy"
}

put_all() {
@FILES@
}

# All of it is in functions, so a download that breaks off does nothing.
main() {
  is_dry_run=false folders=
  for word; do
    case $word in
      --dry-run) is_dry_run=true ;;
@CLIENTS@
      *) folders= && break ;;
    esac
  done
  [ -n "$folders" ] || { echo "usage: sh install.sh [--dry-run] claude|codex|cursor|vscode ..." >&2 && exit 2; }
  incoming=$(mktemp)
  trap 'rm -f "$incoming"' EXIT
  for skill in $folders; do put_all; done
}

main "$@"

# shellcheck shell=bash
# What tests/run and .ci/run share. Source it from the root of the checkout.

venv=tests/.tools/venv
failed=()

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }
has() { command -v "$1" >/dev/null; }
die() { echo "error: $*" >&2 && exit 1; }

# Runs a named check. A failure is kept for `report`, so that one run shows them all.
check() {
  step "$1"
  "${@:2}" || failed+=("$1")
}

report() {
  ((${#failed[@]} == 0)) || die "failed: $(printf '%s; ' "${failed[@]}")see above."
  step "Passed"
}

# apt_install WHAT PACKAGE...
apt_install() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  step "Install $1"
  has apt-get && has "${as_root[0]:-env}" &&
    "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${@:2}" >/dev/null ||
    die "the tests need $1, which apt could not install here. Install it (on Debian: ${*:2}) and run this again."
}

# install_once INPUT STAMP COMMAND...: runs the command unless it has succeeded for this input.
install_once() {
  cmp --silent "$1" "$2" && return
  step "Install $1"
  "${@:3}"
  cp "$1" "$2"
}

install_python_packages() {
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement tests/clients/requirements.txt
}

# Where the system's Node.js is too old, as on Debian 12, a newer one goes with the tests' other tools.
install_node() {
  local own=$PWD/tests/.tools/node
  export PATH=$own/bin:$PATH
  has npm || apt_install "Node.js 20 or later, with npm" nodejs npm
  [[ $(node --version) =~ ^v[2-9][0-9] ]] && return
  step "Install Node.js 22"
  if has micromamba; then
    micromamba create --quiet --yes --prefix "$own" --channel conda-forge nodejs=22
  else
    npm install --global --prefix "$own" --no-audit --no-fund --allow-scripts=node node@22
  fi
  hash -r
}

install_seaweedfs() {
  step "Install SeaweedFS"
  has micromamba && micromamba create --quiet --yes --prefix "$PWD/tests/.tools/seaweedfs" --channel conda-forge seaweedfs ||
    die "the tests need SeaweedFS, which comes from conda-forge. Install micromamba, or put weed on PATH, and run this again."
}

install_mailpit() {
  step "Install Mailpit"
  has micromamba && micromamba create --quiet --yes --prefix "$PWD/tests/.tools/mailpit" --channel conda-forge mailpit ||
    die "the tests need Mailpit, which comes from conda-forge. Install micromamba, or put mailpit on PATH, and run this again."
}

install_other_browsers() {
  has firefox-esr || has firefox || apt_install "Firefox" firefox-esr
  has WebKitWebDriver || apt_install "WebKit's driver" webkit2gtk-driver
  has Xvfb || apt_install "Xvfb, for WebKit" xvfb
}

install_tools() {
  has cargo || die "the tests need Rust 1.95 or later. Install it with rustup."
  install_node
  has cc || apt_install "a C compiler" build-essential
  python3 -c 'import ensurepip' 2>/dev/null || apt_install "Python 3 with venv" python3-venv
  has chromium || has chromium-browser || has google-chrome || apt_install "Chromium on PATH" chromium
  has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || apt_install "PostgreSQL" postgresql
  has pgbouncer || [[ -x /usr/sbin/pgbouncer ]] || apt_install "PgBouncer" pgbouncer
  has weed || [[ -x tests/.tools/seaweedfs/bin/weed ]] || install_seaweedfs
  has mailpit || [[ -x tests/.tools/mailpit/bin/mailpit ]] || install_mailpit
  has redis-server || apt_install "Redis" redis-server
  has openssl || apt_install "OpenSSL" openssl
  has bindfs || apt_install "bindfs" bindfs
  has curl || apt_install "curl" curl
  if [[ $OSTYPE == linux* && -z $(fc-list "Liberation Sans" 2>/dev/null) ]]; then
    apt_install "fonts" fontconfig fonts-liberation fonts-dejavu-core
  fi
  local folder
  for folder in . loadtest loadtest/verification services/studio/codegen tests/browser/apps ${AGENTIC_HTML_TEST_FULL:+tests/browser/apps/full}; do
    install_once "$folder/package-lock.json" "$folder/node_modules/.installed" npm ci --prefix "$folder" --no-audit --no-fund
  done
  install_once tests/clients/requirements.txt "$venv/.installed" install_python_packages
}

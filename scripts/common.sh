# What the test scripts share. They source it, and then run from the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
mkdir -p "${CARGO_TARGET_DIR:=target}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR

say() { echo "${0##*/}: $*" >&2; }

fail() {
    say "$@"
    exit 1
}

# Installs Debian packages.
install_packages() {
    command -v apt-get >/dev/null || fail "please install $*"
    say "installing $* with apt-get"
    local sudo=sudo
    ((EUID)) || sudo=
    $sudo apt-get update >&2
    $sudo apt-get -o DPkg::Lock::Timeout=600 install --yes --no-install-recommends "$@" >&2
}

# `venv NAME FILE…` keeps a Python environment, target/NAME, with those files' requirements.
venv() {
    local directory=$CARGO_TARGET_DIR/$1
    shift
    sort -u "$@" | cmp -s - "$directory/requirements.txt" && return
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
    say "installing $(sort -u "$@" | xargs) into $directory"
    python3 -m venv "$directory"
    sort -u "$@" | xargs "$directory/bin/python" -m pip install --quiet >&2
    sort -u "$@" >"$directory/requirements.txt"
}

# Makes a directory, $scratch, that is removed on exit.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

# Sets PSIRAY_PYTHON, unless it is set, to a Python with what the tests import.
find_python() {
    [[ -z ${PSIRAY_PYTHON:-} ]] || return 0
    venv test-venv tests/requirements.txt hdl/tests/requirements.txt
    export PSIRAY_PYTHON=$CARGO_TARGET_DIR/test-venv/bin/python
}

# `ignored_for REASON DIRECTORY…` lists the tests that are ignored for this reason.
ignored_for() {
    find "${@:2}" -name '*.rs' -exec awk -v reason="$1" '
        /#\[ignore/ { found = index($0, reason) }
        found && match($0, /fn [a-z0-9_]+/) { print substr($0, RSTART + 3, RLENGTH - 3); found = 0 }
    ' {} +
}

# Adds those tests to `skips`, as arguments for the test harness.
skips=()
leave_out() {
    local name
    for name in $(ignored_for "$@"); do
        skips+=(--skip "$name")
    done
}

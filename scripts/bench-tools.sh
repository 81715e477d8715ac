# Installs what the benchmarks need, and sets $python to run their drivers. The caller sources it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

missing=()
command -v g++ >/dev/null || missing+=(g++)
command -v pkg-config >/dev/null || missing+=(pkg-config)
pkg-config --exists eigen3 2>/dev/null || missing+=(libeigen3-dev)
pkg-config --exists openblas 2>/dev/null || missing+=(libopenblas-dev)
python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
if ((${#missing[@]})); then
    echo "bench: installing ${missing[*]} with apt-get" >&2
    sudo=sudo
    ((EUID)) || sudo=
    $sudo apt-get update >&2
    $sudo apt-get install --yes "${missing[@]}" >&2
fi

venv=${CARGO_TARGET_DIR:-target}/bench/venv
if ! cmp --silent benches/requirements.txt "$venv/requirements.txt"; then
    echo "bench: installing $(xargs <benches/requirements.txt) into $venv" >&2
    python3 -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --requirement benches/requirements.txt >&2
    cp benches/requirements.txt "$venv"
fi

# Let OpenBLAS choose the best kernels for this CPU.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
python=$venv/bin/python

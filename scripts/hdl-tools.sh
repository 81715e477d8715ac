# Installs the programs that psiray-hdl's tests run, unless they are there. Source common.sh first.
missing=()
for need in g++:build-essential ccache:ccache verilator:verilator iverilog:iverilog octave:octave \
    riscv64-unknown-elf-gcc:gcc-riscv64-unknown-elf; do
    command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
done
[[ -d /usr/lib/picolibc/riscv64-unknown-elf ]] || missing+=(picolibc-riscv64-unknown-elf)
((${#missing[@]} == 0)) || install_packages "${missing[@]}"
find_python

# Debian 12's Yosys, 0.23, drops the enable of a shift register that it infers.
PATH=$CARGO_TARGET_DIR/tools:$PATH
if ! yosys -V 2>/dev/null | awk '{ split($2, part, /[.+]/); new = part[1] > 0 || part[2] >= 69 } END { exit !new }'; then
    command -v micromamba >/dev/null || fail "please install Yosys 0.69 or later, or micromamba to fetch it"
    say "installing Yosys from conda-forge into $CARGO_TARGET_DIR/yosys"
    micromamba create --quiet --yes --prefix "$CARGO_TARGET_DIR/yosys" --channel conda-forge 'yosys>=0.69' >&2
    mkdir -p "$CARGO_TARGET_DIR/tools"
    ln -sf "$CARGO_TARGET_DIR/yosys/bin/yosys" "$CARGO_TARGET_DIR/tools/"
fi
# Verilator then compiles its run-time library once.
export OBJCACHE=ccache

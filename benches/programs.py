"""Builds the benchmark programs and describes what they were built with."""

import ctypes
import json
import os
import platform
import re
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy

ROOT = Path(__file__).resolve().parent.parent
# Holds the peers and their saved times, which checkouts may share.
BUILD = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "bench"
# Never shared: cargo goes by file times, and would take another checkout's psiray for this one's.
OUR_BUILD = ROOT / "target/bench/ours"


@dataclass(frozen=True)
class Peers:
    default: Path
    native: Path
    eigen: Path


def output(*command: str, **variables: str) -> str:
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(f"bench: `{' '.join(command)}` failed")
    return done.stdout.strip()


def replace_file(path: Path, text: str) -> None:
    """An interrupted run leaves the old file whole."""
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(text)
    draft.replace(path)


def build_rust(
    side: str, program: str, directory: Path, flags: str = "default", **variables: str
) -> Path:
    messages = output(
        *("cargo", "build", "--release", "--package", "psiray-benches"),
        *("--features", side, "--bench", program, "--message-format", "json-render-diagnostics"),
        CARGO_TARGET_DIR=str(directory),
        # Outranks RUSTFLAGS and the flags in cargo's configuration.
        CARGO_ENCODED_RUSTFLAGS="-Ctarget-cpu=native" if flags == "native" else "",
        **variables,
    )
    programs = (json.loads(line).get("executable") for line in messages.splitlines())
    return Path(next(filter(None, programs)))


def build_ours() -> Path:
    return build_rust("ours", "ours", OUR_BUILD)


def build_eigen() -> Path:
    source, program = ROOT / "benches/peers/eigen.cpp", BUILD / "eigen"
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        print("   Compiling the Eigen peers", file=sys.stderr)
        output(
            *("g++", "-std=c++20", "-O3", "-march=native", "-DNDEBUG", "-fopenmp"),
            *output("pkg-config", "--cflags", "eigen3").split(),
            *(str(source), "-o", str(program)),
        )
    return program


def build_peers() -> Peers:
    default, native = (
        build_rust("peers", "peers", BUILD / flags, flags) for flags in ("default", "native")
    )
    return Peers(default, native, build_eigen())


def machine() -> str:
    """The CPU and the version of every contender."""
    cpu = dict(re.findall(r"^(.+?):\s+(.+)$", output("lscpu", LC_ALL="C"), re.MULTILINE))
    simd = [flag for flag in ("avx2", "avx512f", "asimd") if flag in cpu["Flags"].split()]
    locked = tomllib.loads((ROOT / "Cargo.lock").read_text())["package"]
    crates = {crate["name"]: crate["version"] for crate in locked}
    openblas = ctypes.CDLL("libopenblas.so")
    openblas.openblas_get_corename.restype = ctypes.c_char_p
    kernels = openblas.openblas_get_corename().decode()
    versions = [
        " ".join(output("rustc", "--version").split()[:2]),
        *(f"{name} {crates[name]}" for name in ("ndarray", "nalgebra", "faer", "rustfft", "sprs")),
        f"OpenBLAS {output('pkg-config', '--modversion', 'openblas')} ({kernels} kernels)",
        f"Eigen {output('pkg-config', '--modversion', 'eigen3')}",
        f"g++ {output('g++', '-dumpfullversion')}",
        f"NumPy {np.__version__}",
        f"SciPy {scipy.__version__}",
    ]
    family = f"family {cpu['CPU family']}" if "CPU family" in cpu else platform.machine()
    return (
        f"CPU: {cpu['Model name']} ({family}; {', '.join(simd)}), {os.cpu_count()} cores.\n\n"
        f"Versions: {', '.join(versions)}."
    )

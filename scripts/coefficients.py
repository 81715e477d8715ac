"""Derives the constants of the elementary functions. Needs mpmath.

python scripts/coefficients.py | rustfmt > src/element/math/coefficients.rs
"""

from collections.abc import Callable
from itertools import groupby

import mpmath as mp  # type: ignore[import-untyped]

mp.mp.dps = 70
Curve = Callable[[mp.mpf], mp.mpf]
GRID = 400


def rounded(value: mp.mpf, bits: int) -> mp.mpf:
    with mp.workprec(bits):
        return +value


def pieces(value: mp.mpf, widths: list[int]) -> list[mp.mpf]:
    """Splits `value` into terms that have these numbers of significant bits."""
    terms: list[mp.mpf] = []
    for bits in widths:
        terms.append(rounded(value - sum(terms), bits))
    return terms


def remez(rows: list[list[mp.mpf]], wanted: list[mp.mpf]) -> list[mp.mpf]:
    """The combination of the columns of `rows` whose largest distance from `wanted` is least."""
    count = len(rows[0])
    nodes = [(2 * i + 1) * GRID // (2 * count + 2) for i in range(count + 1)]
    for _ in range(8):
        system = mp.matrix([[*rows[node], (-1) ** i] for i, node in enumerate(nodes)])
        solution = list(mp.lu_solve(system, [wanted[node] for node in nodes]))[:count]
        errors = [mp.fdot(row, solution) - value for row, value in zip(rows, wanted)]
        size = [abs(error) for error in errors]
        runs = groupby(range(GRID), key=[error > 0 for error in errors].__getitem__)
        nodes = [max(run, key=size.__getitem__) for _, run in runs]
        while len(nodes) > count + 1:
            nodes.pop(0 if size[nodes[0]] < size[nodes[-1]] else -1)
    return solution


def fit(
    curve: Curve, weight: Curve, span: tuple[float, float], terms: int, bits: int
) -> list[mp.mpf]:
    """The polynomial whose largest weighted error over `span` is least, rounded to `bits`."""
    low, high = span
    grid = [
        low + (high - low) * mp.sin(mp.pi * (i + 0.5) / (2 * GRID)) ** 2
        for i in range(GRID)
    ]
    rows = [[abs(weight(x)) * x**power for power in range(terms)] for x in grid]
    wanted = [abs(weight(x)) * curve(x) for x in grid]
    return [rounded(coefficient, bits) for coefficient in remez(rows, wanted)]


def odd_tail(function: Curve, known: list[mp.mpf]) -> tuple[Curve, Curve]:
    """What follows the `known` terms of an odd series, in z = x², and its share of the whole."""

    def curve(z: mp.mpf) -> mp.mpf:
        head = sum(term * z**power for power, term in enumerate(known))
        return (function(mp.sqrt(z)) / mp.sqrt(z) - head) / z ** len(known)

    return curve, lambda z: z ** len(known) * mp.sqrt(z) / function(mp.sqrt(z))


def double_atanh(s: mp.mpf) -> mp.mpf:
    return 2 * mp.atanh(s)


def constants(bits: int) -> dict[str, list[mp.mpf]]:
    single = bits == 24
    two_thirds = mp.mpf(2) / 3
    # Each span is a little wider than the reduced argument, whose quotient is rounded.
    octave, quadrant, ratio = (-0.3475, 0.3475), (0.0, 0.795**2), (0.0, 0.1716**2)
    exp = (lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.expm1(r))
    cos = (lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, lambda z: z / mp.cos(mp.sqrt(z)))
    reciprocal = (lambda s: 1 / (1 + s), lambda s: 1 + s)
    return {
        "LN_2_PIECES": pieces(mp.ln(2), [15 if single else 41, bits]),
        "HALF_PI_PIECES": pieces(mp.pi / 2, [bits] * 3),
        "HALF_PI_SHORT_PIECES": pieces(
            mp.pi / 2, ([12] * 4 if single else [33] * 3) + [bits]
        ),
        "TWO_THIRDS_PIECES": pieces(two_thirds, [bits] * 2),
        "EXP": fit(*exp, octave, 5 if single else 10, bits),
        "LN": fit(*odd_tail(double_atanh, [2]), ratio, 3 if single else 7, bits),
        "LONG_LN": fit(
            *odd_tail(double_atanh, [2, two_thirds]), ratio, 3 if single else 7, bits
        ),
        "RECIPROCAL": fit(*reciprocal, (-0.1716, 0.1716), 3 if single else 4, bits),
        "SIN": fit(*odd_tail(mp.sin, [1]), quadrant, 3 if single else 6, bits),
        "COS": fit(*cos, quadrant, 4 if single else 7, bits),
        "ATAN": fit(*odd_tail(mp.atan, [1]), (0.0, 0.25), 5 if single else 12, bits),
    }


MEANINGS = {
    "LN_2_PIECES": "Terms of ln 2. The first times any exponent is exact.",
    "HALF_PI_PIECES": "Terms of π/2.",
    "HALF_PI_SHORT_PIECES": "Terms of π/2. All but the last have exact products without FMA.",
    "TWO_THIRDS_PIECES": "Terms of 2/3.",
    "EXP": "`exp r = 1 + r + r² P(r)` for `|r| ≤ ln √2`.",
    "LN": "`2 atanh s = 2s + s³ P(s²)` for `|s| ≤ 3 - √8`.",
    "LONG_LN": "`2 atanh s = 2s + 2s³/3 + s⁵ P(s²)` for `|s| ≤ 3 - √8`.",
    "RECIPROCAL": "`1 / (1 + s) = P(s)` to about ten bits, for `|s| ≤ 3 - √8`.",
    "SIN": "`sin r = r + r³ P(r²)` for `|r| ≤ π/4`.",
    "COS": "`cos r = 1 + r² P(r²)` for `|r| ≤ π/4`.",
    "ATAN": "`atan t = t + t³ P(t²)` for `|t| ≤ 1/2`.",
}


def main() -> None:
    print("//! Written by `scripts/coefficients.py`. Do not edit.")
    print(
        '#![allow(clippy::approx_constant, reason = "leading terms resemble the whole")]\n'
    )
    print(
        "/// Split constants, and polynomials from their lowest power up, exact in `Self`."
    )
    print("pub trait Coefficients {")
    for name, meaning in MEANINGS.items():
        print(f"/// {meaning}\nconst {name}: &[f64];")
    print("}")
    for float_type, bits in [("f32", 24), ("f64", 53)]:
        print(f"\nimpl Coefficients for {float_type} {{")
        for name, values in constants(bits).items():
            print(f"const {name}: &[f64] = &{[float(value) for value in values]};")
        print("}")


if __name__ == "__main__":
    main()

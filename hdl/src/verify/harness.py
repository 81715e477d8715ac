"""Calls generated functions on arrays in files, as the JSON file that is named lists them."""

import importlib.util
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

# `file`, `shape`, whether it is `complex`, and the `part` type's name, such as "i16".
Array = dict[str, Any]


def dtype_of(array: Array) -> np.dtype[Any]:
    special = {"u1": "?", "bf16": "<f4", "i128": "O", "u128": "O"}
    part: str = array["part"]
    if array["complex"] and part in ("f32", "f64"):
        return np.dtype(f"<c{int(part[1:]) // 4}")
    return np.dtype(special.get(part) or f"<{part[0]}{int(part[1:]) // 8}")


def shape_of(array: Array) -> tuple[int, ...]:
    is_paired = array["complex"] and dtype_of(array).kind != "c"
    return (*array["shape"], *[2] * is_paired)


def load(array: Array) -> npt.NDArray[Any]:
    data, part = Path(array["file"]).read_bytes(), array["part"]
    values: npt.NDArray[Any]
    if part.endswith("128"):
        words = [data[at : at + 16] for at in range(0, len(data), 16)]
        values = np.array([int.from_bytes(w, "little", signed=part == "i128") for w in words], "O")
    elif part == "bf16":
        values = (np.frombuffer(data, "<u2").astype("<u4") << 16).view("<f4")
    else:
        values = np.frombuffer(data, dtype_of(array))
    return values.reshape(shape_of(array))


def save(array: Array, values: npt.NDArray[Any]) -> None:
    part = array["part"]
    if (values.dtype, values.shape) != (dtype_of(array), shape_of(array)):
        sys.exit(f"a result is {values.dtype} of shape {values.shape}, not {array}")
    if part.endswith("128"):
        data = b"".join(int(x).to_bytes(16, "little", signed=part == "i128") for x in values.flat)
    elif part == "bf16":
        data = (values.ravel().view("<u4") >> 16).astype("<u2").tobytes()
    else:
        data = values.tobytes()
    Path(array["file"]).write_bytes(data)


def main() -> None:
    for job in json.loads(Path(sys.argv[1]).read_text()):
        name = job["name"]
        spec = importlib.util.spec_from_file_location(name, Path(sys.argv[2], f"{name}.py"))
        assert spec is not None and spec.loader is not None
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        results = getattr(module, name)(*map(load, job["inputs"]))
        results = results if isinstance(results, tuple) else (results,)
        for array, values in zip(job["outputs"], results, strict=True):
            save(array, values)


if __name__ == "__main__":
    main()

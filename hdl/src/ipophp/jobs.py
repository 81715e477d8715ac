"""What follows `driver.py` for a circuit that runs named jobs. These imports are left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from driver import _Array, _Driver
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class _Job:
    """The values of the registers, and the shapes of the operands and of the result."""

    settings: tuple[int, ...]
    operands: tuple[tuple[int, ...], ...]
    result: tuple[int, ...]
    result_type: type


class _Jobs(_Driver):
    _jobs: tuple[tuple[str, _Job], ...]

    def run_job(self, name: str, *operands: ArrayLike, timeout: float = 10.0) -> NDArray[Any]:
        """Loads the registers of the job of this name and its operands, and returns its result."""
        if (job := dict(self._jobs).get(name)) is None:
            raise ValueError(f"there is no job `{name}`, only {', '.join(dict(self._jobs))}")
        if len(operands) != len(job.operands):
            raise TypeError(f"`{name}` takes {len(job.operands)} operands, not {len(operands)}")
        settings, *memories = self._inputs
        values = [np.asarray(operand) for operand in operands]
        if job.result_type is np.bool_:
            if any(value.dtype != bool for value in values):
                raise TypeError(f"the operands of `{name}` must hold bool")
            element = memories[0].element
            values = [value.astype(f"<u{element.size}").view(element.stored) for value in values]

        def shaped(array: _Array, shape: tuple[int, ...]) -> _Array:
            return _Array(array.name, array.element, shape, window=array.window)

        driver = _Driver(self._control, [], None)
        driver._status = self._status
        driver._inputs = (settings, *map(shaped, memories, job.operands))
        driver._outputs = (shaped(self._outputs[0], job.result),)
        return driver._run([job.settings, *values], False, timeout)[0].astype(job.result_type)

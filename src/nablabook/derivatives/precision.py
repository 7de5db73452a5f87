"""Read from the bits of computed values how coarsely they were rounded."""

import numpy as np

from nablabook.arrays import Array

from .sampling import EPSILON, SINGLE_EPSILON


def is_single(values: Array) -> bool:
    """Say whether float32 holds these values exactly."""
    # The first nearly always settles it.
    if values.size and abs(float(np.float32(first := values.item(0))) - first) > 0:
        return False
    return not (abs(values.astype(np.float32) - values) > 0).any()


def epsilon_of(values: Array) -> float:
    """Recognise float32 results, also after they were widened or turned into a list."""
    # Small integers and halves are float32 numbers too, but they end in zero bits.
    widened = is_single(values) and (values.astype(np.float32).view(np.uint32) & 0xFF).any()
    return SINGLE_EPSILON if widened else EPSILON


def last_place(values: Array, epsilon: float | None = None) -> Array:
    """Return the most that rounding to their precision can have changed these values."""
    return np.maximum((epsilon or epsilon_of(values)) / 2 * abs(values), 1e-300)


def grain_of(values: Array) -> Array:
    """Return the power of two that divides all values: large after a cast or a cancellation."""
    fractions, exponents = np.frexp(values)
    bits = (fractions * 2.0**53).astype(np.int64)
    return np.asarray(np.where(bits, np.ldexp(bits & -bits, exponents - 53), np.inf).min(axis=0))

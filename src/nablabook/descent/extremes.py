"""The largest entries of a vector, found quickly at any length. A NaN among them gives NaN.

Indexing by `argmax` takes a third of the time of `max` on a short vector, and going without `abs`
spares a long one a copy.
"""

from nablabook.arrays import Array

_FEW = 6  # entries, up to which Python is quicker than a call of NumPy


def top(v: Array) -> float:
    """Return the largest entry."""
    return v.item(v.argmax())


def peak(v: Array) -> float:
    """Return the largest size of an entry."""
    if len(v) <= _FEW:
        largest = 0.0
        for entry in v.tolist():
            if (size := abs(entry)) > largest or size != size:
                largest = size
        return largest
    return max(v.item(v.argmax()), -v.item(v.argmin()))

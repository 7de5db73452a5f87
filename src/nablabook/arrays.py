"""Turn what callers pass into floats, or say exactly why that cannot be done."""

import numbers
from collections.abc import Mapping
from math import isfinite
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Shape = tuple[int | None, ...]
type Allow = Literal["finite", "infinite", "anything"]


def float_array(
    value: object, name: str, *, shape: Shape | None = None, allow: Allow = "finite"
) -> Array:
    """Return `value` as a float64 array, which may share the caller's memory.

    Parameters
    ----------
    value : array_like
        A number, nested lists or an array of any real type.
    name : str
        What the caller calls this argument, for error messages.
    shape : tuple, optional
        The required shape, with None for a free length.
    allow : {"finite", "infinite", "anything"}
        Whether entries may be infinite, or NaN as well.

    Examples
    --------
    >>> float_array([1, 2], "x")
    array([1., 2.])
    >>> float_array([1, float("nan")], "c")
    Traceback (most recent call last):
    ValueError: c must be finite, but c[1] is nan
    """
    array = _real_array(value, name).astype(np.float64, copy=False)
    if shape is not None:
        _require_shape(array.shape, name, shape)
    if allow != "anything":
        acceptable = np.isfinite(array) if allow == "finite" else ~np.isnan(array)
        if 0 in acceptable.tobytes("A"):  # far quicker than `all` on a few entries
            index = np.unravel_index(np.argmin(acceptable), array.shape)
            raise _bad_entry(name, index, array[index], allow)
    return array


def float_matrix(value: Any, name: str, *, shape: Shape = (None, None)) -> Any:
    """Return a finite float64 matrix: in CSR form if `value` is sparse, otherwise dense.

    Examples
    --------
    >>> float_matrix([[1, 2]], "A", shape=(None, 3))
    Traceback (most recent call last):
    ValueError: A must have shape (any, 3), but it has shape (1, 2)
    """
    if not hasattr(value, "tocsr"):
        return float_array(value, name, shape=shape)
    _require_shape(value.shape, name, shape)
    matrix = value.tocsr()
    finite = np.isfinite(float_array(matrix.data, name, allow="anything"))
    if not finite.all():
        entries, first = matrix.tocoo(), np.argmin(finite)
        index = (entries.row[first], entries.col[first])
        raise _bad_entry(name, index, entries.data[first], "finite")
    return matrix.astype(np.float64)


def float_scalar(value: object, name: str, *, allow: Allow = "finite") -> float:
    """Return a number, or the only entry of an array, as a float.

    Examples
    --------
    >>> float_scalar([[3]], "f(x)")
    3.0
    """
    if isinstance(value, float) and isfinite(value):
        return float(value)
    array = float_array(value, name, allow=allow)
    if array.size != 1:
        raise ValueError(f"{name} must be a single number, but it has shape {array.shape}")
    return float(array.item())


def positive_scalar(value: object, name: str) -> float:
    """Return a finite number above zero as a float.

    Examples
    --------
    >>> positive_scalar(0, "step")
    Traceback (most recent call last):
    ValueError: step must be positive, but it is 0.0
    """
    number = float_scalar(value, name)
    if number <= 0:
        raise ValueError(f"{name} must be positive, but it is {number}")
    return number


def whole_number(value: object, name: str, *, minimum: int = 0) -> int:
    """Return a count as an int, also when it was typed as a float.

    Examples
    --------
    >>> whole_number(1e3, "maxiter")
    1000
    """
    number = float_scalar(value, name)
    if not number.is_integer() or number < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, but it is {value}")
    return int(number)


def precision_of(value: object, name: str) -> type[np.floating[Any]]:
    """Return the float type whose rounding `value` carries: float64 unless it is narrower.

    Examples
    --------
    >>> precision_of(np.ones(2, np.float32), "x"), precision_of([1, 2], "x")
    (<class 'numpy.float32'>, <class 'numpy.float64'>)
    """
    dtype = _real_array(value, name).dtype
    return dtype.type if dtype.kind == "f" and dtype.itemsize < 8 else np.float64


def _real_array(value: object, name: str) -> NDArray[Any]:
    if type(value) is np.ndarray:
        array = value
    elif isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill or drop them first")
    elif isinstance(value, Mapping) or hasattr(value, "tocsr"):
        raise TypeError(f"{name} must be a number or a dense array, not a {type(value).__name__}")
    else:
        try:
            array = np.asarray(value)
        except ValueError as error:
            raise ValueError(f"{name} is ragged: its rows differ in length") from error
    kind = array.dtype.kind
    if kind in "fiub":
        return array
    if kind == "c":
        raise TypeError(f"{name} must be real, but it is complex")
    for entry in array.ravel().tolist():
        if kind != "O" or isinstance(entry, complex) or not isinstance(entry, numbers.Number):
            raise TypeError(f"{name} must hold real numbers, but it holds {entry!r}")
    try:
        return array.astype(np.float64)
    except OverflowError as error:
        raise ValueError(f"{name} holds a number too large for a float") from error


def _require_shape(actual: tuple[int, ...], name: str, wanted: Shape) -> None:
    if len(actual) != len(wanted) or any(
        length not in (None, found) for length, found in zip(wanted, actual, strict=True)
    ):
        described = str(wanted).replace("None", "any")
        raise ValueError(f"{name} must have shape {described}, but it has shape {actual}")


def _bad_entry(name: str, index: tuple[Any, ...], entry: float, allow: Allow) -> ValueError:
    where = f"{name}[{', '.join(map(str, index))}]" if index else "it"
    rule = "be finite" if allow == "finite" else "not be NaN"
    return ValueError(f"{name} must {rule}, but {where} is {entry}")

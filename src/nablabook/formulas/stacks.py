"""Leading axes, such as batch and head. A formula reads as for one matrix, and runs on them all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from .operation import ENTRYWISE, Operation
from .tree import Call, Name, Node, Shapes

_ALREADY_FIT = {"inner", "softmax", "log_softmax", "causal_softmax", "masked_softmax"}
#: These fit as long as their last argument has no leading axes.
_FIT_WITH_SHARED_LAST = {"scale_columns", "lookup"}
_CARRIED = {
    "T": "A.mT",
    "columns": "v[..., None]",
    "rowsum": "A.sum(axis=-1)",
    "scale_rows": "v[..., None] * A",
    "divide_rows": "A / v[..., None]",
    "scale_columns": "A * v[..., None, :]",
}
#: A sum over the rows runs over the leading axes too.
_SUMMED = {
    "colsum": "A.reshape(-1, A.shape[-1]).sum(axis=0)",
    "outer_sum": "A.reshape(-1, A.shape[-1]).T @ B.reshape(-1, B.shape[-1])",
    "scatter": "places = (t.ravel().astype(np.intp), np.arange(t.size)); "
    "sparse.csr_array((np.ones(t.size), places), shape=(n, t.size)) @ G.reshape(t.size, -1)",
}


def is_stack(node: Node, shapes: Shapes) -> bool:
    """Return whether the value of `node` may have leading axes."""
    match node:
        case Name(name):
            shape = shapes.get(name)
            return isinstance(shape, Sequence) and ... in shape
        case Call(function, arguments) if function != "inner" and function not in _SUMMED:
            return any(is_stack(argument, shapes) for argument in arguments)
    return False


def on_stacks(operation: Operation, ranks: Sequence[int], stacked: Sequence[bool]) -> Operation:
    """Return the form of `operation` whose `stacked` arguments have axes that `ranks` omit."""
    name = operation.name
    if operation.ranks == ENTRYWISE:
        # NumPy would match the axes of a stack of scalars with those of a matrix.
        fits = min(compress(ranks, stacked)) == max(ranks)
    elif name in _FIT_WITH_SHARED_LAST:
        fits = not stacked[-1]
    else:
        fits = name in _ALREADY_FIT or (name, *ranks) == ("@", 2, 2)
    if fits:
        return operation
    if numpy := _CARRIED.get(name) or _SUMMED.get(name):
        return replace(operation, numpy=numpy)
    raise ValueError(f"{name} cannot take an array with leading axes here")

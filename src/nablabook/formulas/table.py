"""The table of functions: for each, the shapes that it takes, its NumPy meaning and its TeX."""

from . import algebra, notations
from .layers import LAYERS
from .operation import ENTRYWISE, Operation
from .pieces import Rule, called, fenced, named, prefixed, symbol


def _entrywise(signature: str, numpy: str, tex: str | Rule) -> Operation:
    return Operation(signature, ENTRYWISE, numpy, tex)


_OPERATORS = [
    _entrywise("+(a, b)", "a + b", algebra.additive("+")),
    _entrywise("-(a, b)", "a - b", algebra.additive("-")),
    _entrywise("*(a, b)", "a * b", algebra.times),
    _entrywise("/(a, b)", "a / b", algebra.divide),
    _entrywise("**(a, b)", "a ** b", algebra.power),
    _entrywise("neg(a)", "-a", algebra.negate),
    Operation("@(A, B)", "11>0 12>1 21>1 22>2", "A @ B", algebra.matmul),
    Operation("T(A)", "2>2", "A.T", algebra.transpose),
    Operation("d(a)", "0>0 1>1 2>2 3>3 4>4", "", algebra.differential),
]

CONDITIONS = [
    _entrywise("<(a, b)", "a < b", notations.relation("<")),
    _entrywise("<=(a, b)", "a <= b", notations.relation(r"\le")),
    _entrywise(">(a, b)", "a > b", notations.relation(">")),
    _entrywise(">=(a, b)", "a >= b", notations.relation(r"\ge")),
    _entrywise("==(a, b)", "a == b", notations.relation("=")),
    _entrywise("!=(a, b)", "a != b", notations.relation(r"\ne")),
    _entrywise("&(a, b)", "a & b", notations.conjunction),
    _entrywise("|(a, b)", "a | b", notations.connective("or")),
]

CONSTANTS = [
    _entrywise("pi", "np.pi", symbol(r"\pi")),
    _entrywise("e", "np.e", symbol("e")),
    _entrywise("inf", "np.inf", symbol(r"\infty")),
]
CONSTANT_NAMES = {operation.name for operation in CONSTANTS}

_SCALAR_FUNCTIONS = [
    *(
        _entrywise(f"{name}(x)", f"np.{name}(x)", called("\\" + name))
        for name in ("sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh")
    ),
    _entrywise("arcsinh(x)", "np.arcsinh(x)", named("arsinh")),
    _entrywise("arctanh(x)", "np.arctanh(x)", named("artanh")),
    _entrywise("exp(x)", "np.exp(x)", algebra.exponential),
    _entrywise("expm1(x)", "np.expm1(x)", "exp(x) - 1"),
    _entrywise("log(x)", "np.log(x)", prefixed(r"\log")),
    _entrywise("log2(x)", "np.log2(x)", prefixed(r"\log_{2}")),
    _entrywise("log10(x)", "np.log10(x)", prefixed(r"\log_{10}")),
    _entrywise("log1p(x)", "np.log1p(x)", "log(1 + x)"),
    _entrywise("xlogy(x, y)", "special.xlogy(x, y)", "x * log(y)"),
    _entrywise("rel_entr(x, y)", "special.rel_entr(x, y)", "x * log(x / y)"),
    _entrywise("logaddexp(x, y)", "np.logaddexp(x, y)", "log(exp(x) + exp(y))"),
    _entrywise("sqrt(x)", "np.sqrt(x)", notations.square_root),
    _entrywise("square(x)", "np.square(x)", "x ** 2"),
    _entrywise("hypot(x, y)", "np.hypot(x, y)", "sqrt(x ** 2 + y ** 2)"),
    _entrywise("abs(x)", "np.abs(x)", fenced(r"\lvert", r"\rvert")),
    _entrywise("sign(x)", "np.sign(x)", named("sign")),
    _entrywise("maximum(x, y)", "np.maximum(x, y)", called(r"\max")),
    _entrywise("minimum(x, y)", "np.minimum(x, y)", called(r"\min")),
    _entrywise("clip(x, low, high)", "np.clip(x, low, high)", named("clip")),
    _entrywise("relu(x)", "np.maximum(x, 0.0)", "maximum(x, 0)"),
    _entrywise("sigmoid(x)", "special.expit(x)", called(r"\sigma")),
    _entrywise("sigmoid_complement(x)", "special.expit(-x)", "1 - sigmoid(x)"),
    _entrywise("softplus(x)", "np.logaddexp(0.0, x)", "log(1 + exp(x))"),
    _entrywise("normal_cdf(x)", "special.ndtr(x)", called(r"\Phi")),
    _entrywise("normal_pdf(x)", "np.exp(-x ** 2 / 2) / np.sqrt(2 * np.pi)", called(r"\Phi'")),
    _entrywise("where(test, x, y)", "np.where(test, x, y)", notations.cases),
    _entrywise("indicator(test)", "np.where(test, 1.0, 0.0)", fenced("[", "]")),
]

_GAUSSIAN = (
    "white = linalg.solve_triangular(root, x - mu, lower=True); "
    "-(white @ white + white.size * np.log(2 * np.pi)) / 2 - np.sum(np.log(np.diag(root)))"
)
_REDUCTIONS = [
    Operation("sum(x)", "0>0 1>0 2>0", "np.sum(x)", notations.over_entries(r"\sum")),
    Operation("max(x)", "1>0 2>0", "np.max(x)", notations.over_entries(r"\max")),
    Operation("min(x)", "1>0 2>0", "np.min(x)", notations.over_entries(r"\min")),
    Operation("inner(A, B)", "11>0 22>0 44>0", "np.sum(A * B)", fenced(r"\langle", r"\rangle")),
    Operation("norm(x)", "1>0 2>0", "np.linalg.norm(x)", notations.norm),
    Operation("norm(x, p)", "10>0 20>0", "np.linalg.norm(x, p)", notations.norm),
    Operation(
        "scaled_norm(x, p)",
        "10>0",
        "largest = np.max(np.abs(x), initial=1e-300); largest * np.linalg.norm(x / largest, p)",
        "norm(x, p)",
    ),
    Operation("nuclear_norm(A)", "2>0", "np.linalg.norm(A, 'nuc')", notations.nuclear_norm),
    Operation("logsumexp(z)", "1>0", "special.logsumexp(z)", "log(sum(exp(z)))"),
    Operation("row_logsumexp(Z)", "2>1", "special.logsumexp(Z, axis=1)", notations.row_logsumexp),
    Operation("softmax(z)", "1>1 2>2", "special.softmax(z, axis=-1)", named("softmax")),
    Operation("log_softmax(z)", "1>1 2>2", "special.log_softmax(z, axis=-1)", "log(softmax(z))"),
    Operation(
        "squared_distances(X, Y)",
        "22>2",
        "spatial.distance.cdist(X, Y, 'sqeuclidean')",
        notations.squared_distances,
    ),
    Operation("weighted_sum(w, H)", "13>2", "np.tensordot(w, H, 1)", notations.weighted_sum),
    Operation(
        "log_gaussian(x, mu, S)",
        "112>0",
        f"root = np.linalg.cholesky(S); {_GAUSSIAN}",
        notations.gaussian_density,
    ),
    Operation(
        "log_gaussian_factored(x, mu, root)",
        "112>0",
        _GAUSSIAN,
        "log_gaussian(x, mu, root @ root.T)",
    ),
]

_ROWS_AND_COLUMNS = [
    Operation("ones(n)", "0>1", "np.ones(n)", symbol(algebra.ONES)),
    Operation("eye(n)", "0>2", "np.eye(n)", notations.identity_matrix),
    Operation("rows(v)", "1>2", "v[None, :]", "outer(ones(1), v)"),
    Operation("columns(v)", "1>2", "v[:, None]", "outer(v, ones(1))"),
    Operation("rowsum(A)", "2>1", "A.sum(axis=1)", "A @ ones(1)"),
    Operation("colsum(A)", "2>1", "A.sum(axis=0)", "A.T @ ones(1)"),
    Operation("scale_rows(v, A)", "12>2", "v[:, None] * A", "diag(v) @ A"),
    Operation("scale_columns(A, v)", "21>2", "A * v", "A @ diag(v)"),
    Operation("divide_rows(v, A)", "12>2", "A / v[:, None]", "inv(diag(v)) @ A"),
    Operation("divide_columns(A, v)", "21>2", "A / v", "A @ inv(diag(v))"),
    Operation("first_column(A)", "2>1", "A[:, 0]", notations.first_column),
    Operation("diag(v)", "1>2 2>1", "np.diag(v)", named("diag")),
    Operation("tril(A)", "2>2", "np.tril(A)", named("tril")),
    Operation("triu(A)", "2>2", "np.triu(A)", named("triu")),
    Operation("half_tril(A)", "2>2", "np.tril(A) - np.diag(np.diag(A)) / 2", called(r"\Psi")),
    Operation("sym(A)", "2>2", "(A + A.T) / 2", named("sym")),
    Operation("vec(A)", "2>1", "A.ravel(order='F')", named("vec")),
]

_LINEAR_ALGEBRA = [
    Operation("outer(a, b)", "11>2", "np.outer(a, b)", algebra.outer),
    Operation("outer_sum(A, B)", "22>2", "A.T @ B", "A.T @ B"),
    Operation(
        "vec_product(A, X, B)", "222>1", "(A @ X @ B).ravel(order='F')", "kron(B.T, A) @ vec(X)"
    ),
    Operation("kron(A, B)", "22>2", "np.kron(A, B)", algebra.kronecker),
    Operation("trace(A)", "2>0", "np.trace(A)", named("tr")),
    Operation("det(A)", "2>0", "np.linalg.det(A)", prefixed(r"\det")),
    Operation(
        "logdet(A)", "2>0", "sign, size = np.linalg.slogdet(A); np.log(sign) + size", "log(det(A))"
    ),
    Operation("logabsdet(A)", "2>0", "np.linalg.slogdet(A).logabsdet", "log(abs(det(A)))"),
    Operation("matrix_rank(A)", "2>0", "np.linalg.matrix_rank(A)", named("rank")),
    Operation("cond(A)", "2>0", "np.linalg.cond(A)", named("cond")),
    Operation("eigvalsh(S)", "2>1", "np.linalg.eigvalsh(S)", named("eig")),
    Operation("inv(A)", "2>2", "np.linalg.inv(A)", algebra.inverse),
    Operation("pinv(A)", "2>2", "np.linalg.pinv(A)", notations.raised("{+}")),
    Operation("solve(A, b)", "21>1 22>2", "np.linalg.solve(A, b)", "inv(A) @ b"),
    Operation("solve_right(B, A)", "22>2", "np.linalg.solve(A.T, B.T).T", "B @ inv(A)"),
    Operation(
        "solve_lower(L, b)", "21>1 22>2", "linalg.solve_triangular(L, b, lower=True)", "inv(L) @ b"
    ),
    Operation("solve_upper(U, b)", "21>1 22>2", "linalg.solve_triangular(U, b)", "inv(U) @ b"),
    Operation("lstsq(A, b)", "21>1 22>2", "np.linalg.lstsq(A, b)[0]", "pinv(A) @ b"),
    Operation("matrix_power(A, k)", "20>2", "np.linalg.matrix_power(A, k)", algebra.matrix_power),
    Operation("sqrtm(A)", "2>2", "linalg.sqrtm(A)", notations.raised("{1/2}")),
    Operation("expm(A)", "2>2", "linalg.expm(A)", notations.matrix_exponential),
    Operation(
        "expm_frechet(A, E)",
        "22>2",
        "linalg.expm_frechet(A, E, compute_expm=False)",
        notations.exponential_integral,
    ),
    Operation(
        "reciprocal_gaps(w)",
        "1>2",
        "1 / (w - w[:, None] + np.diag(np.full(w.size, np.inf)))",
        notations.reciprocal_gaps,
    ),
    # Where the mean slope explains the rise to within rounding, it is the more accurate of the two.
    Operation(
        "divided_differences(w, v, s)",
        "111>2",
        "gap = w - w[:, None]; rise = v - v[:, None]; slope = (s + s[:, None]) / 2; "
        "rounding = 1e-15 * (np.abs(v) + np.abs(slope) * np.max(np.abs(w))); "
        "close = (gap == 0) | (np.abs(rise - slope * gap) <= rounding + rounding.T); "
        "np.where(close, slope, rise / np.where(close, 1, gap))",
        notations.divided_differences,
    ),
]

# LAPACK's signs jump between nearby matrices, so each factorisation fixes its own.
_FACTORISATIONS = [
    Operation("cholesky(S)", "2>2", "np.linalg.cholesky(S)", "S == L @ L.T", "L"),
    Operation(
        "eigh(S)",
        "2>12",
        "values, vectors = np.linalg.eigh(S); first = np.argmax(np.abs(vectors) > 1e-10, axis=0); "
        "values, vectors * np.sign(vectors[first, np.arange(first.size)])",
        "S == U @ diag(w) @ U.T",
        "w, U",
    ),
    Operation(
        "svd(A)",
        "2>212",
        "left, values, right = np.linalg.svd(A, full_matrices=False); "
        "first = np.argmax(np.abs(right) > 1e-10, axis=1); "
        "signs = np.sign(right[np.arange(first.size), first]); "
        "left * signs, values, right.T * signs",
        "A == U @ diag(s) @ V.T",
        "U, s, V",
    ),
    Operation(
        "qr(A)",
        "2>22",
        "basis, upper = np.linalg.qr(A); signs = np.copysign(1, np.diag(upper)); "
        "basis * signs, signs[:, None] * upper",
        "A == Q @ R",
        "Q, R",
    ),
    Operation(
        "sylvester(A, B, C)", "222>2", "linalg.solve_sylvester(A, B, C)", "A @ X + X @ B == C", "X"
    ),
    Operation(
        "stein(A, C)", "22>2", "linalg.solve_discrete_lyapunov(A, C)", "X - A @ X @ A.T == C", "X"
    ),
    Operation(
        "normal_equations(A, b)", "21>1", "np.linalg.lstsq(A, b)[0]", "A.T @ A @ x == A.T @ b", "x"
    ),
]

#: Every operation, by its name and its number of arguments.
TABLE = {
    (operation.name, len(operation.parameters)): operation
    for group in (
        _OPERATORS,
        CONDITIONS,
        CONSTANTS,
        _SCALAR_FUNCTIONS,
        _REDUCTIONS,
        _ROWS_AND_COLUMNS,
        _LINEAR_ALGEBRA,
        _FACTORISATIONS,
        LAYERS,
    )
    for operation in group
}

#: Other spellings that people type.
SYNONYMS = {
    "ln": "log",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "asinh": "arcsinh",
    "atanh": "arctanh",
    "absolute": "abs",
    "fabs": "abs",
    "expit": "sigmoid",
    "pow": "**",
    "power": "**",
    "dot": "@",
    "tr": "trace",
}

"""Backward rules of activations and of a residual connection."""

from ..identity import Identity
from ..inputs import Given
from ..maps import Function
from ..spaces import Batch, Scalar, Vector

_LEAKY: Given = {"X": Batch("m", "n"), "alpha": Scalar(), "G": Batch("m", "n")}
_LEAKY_PASS = ["Y = relu(X) + alpha * minimum(X, 0)"]

ENTRIES = [
    Identity(
        id="leaky-relu",
        title="Leaky ReLU",
        kind="gradient",
        wrt="X",
        given=_LEAKY,
        requires={"X != 0": "no entry of $X$ is zero"},
        where=_LEAKY_PASS,
        of="inner(G, Y)",
        equals="G * ((X > 0) + alpha * (X <= 0))",
        steps=[
            (
                "d(Y) == ((X > 0) + alpha * (X <= 0)) * dX",
                r"the slope is one to the right of zero, and $\alpha$ to the left",
            ),
            ("inner(G * ((X > 0) + alpha * (X <= 0)), dX)", "move the slopes across"),
        ],
        use=r"A small $\alpha$ lets some gradient through a unit that is off, and $\alpha = 0$ "
        r"gives ReLU. At zero there is a kink, where the code takes the slope $\alpha$ by "
        "convention.",
        keywords=("LeakyReLU", "PReLU", "ReLU backward"),
        builds_on=("relu", "elementwise-backward"),
    ),
    Identity(
        id="leaky-relu-slope",
        title="Leaky ReLU: learnt slope",
        kind="gradient",
        wrt="alpha",
        given=_LEAKY,
        where=_LEAKY_PASS,
        of="inner(G, Y)",
        equals="inner(G, minimum(X, 0))",
        steps=[
            ("d(Y) == dalpha * minimum(X, 0)", r"$Y$ is affine in $\alpha$"),
            ("inner(G, minimum(X, 0)) * dalpha", "take the number outside"),
        ],
        use=r"PReLU trains $\alpha$ with the weights. Only the negative entries of $X$ count.",
        keywords=("PReLU", "parametric ReLU"),
        builds_on=("leaky-relu",),
    ),
    Identity(
        id="gelu",
        title="GELU",
        kind="gradient",
        wrt="X",
        given={"X": Batch("m", "n"), "G": Batch("m", "n")},
        where=["Y = X * normal_cdf(X)"],
        of="inner(G, Y)",
        equals="G * (normal_cdf(X) + X * normal_pdf(X))",
        steps=[
            ("d(Y) == dX * normal_cdf(X) + X * normal_pdf(X) * dX", "product rule"),
            ("inner(G * (normal_cdf(X) + X * normal_pdf(X)), dX)", "move the slopes across"),
        ],
        use=r"The activation of many transformers, in its exact form. The approximation by $\tanh$ "
        "is a slightly different function.",
        keywords=("Gaussian error linear unit",),
        builds_on=("elementwise-backward",),
    ),
    Identity(
        id="gelu-tanh",
        title="GELU, approximated by tanh",
        kind="gradient",
        wrt="X",
        given={"X": Batch("m", "n"), "G": Batch("m", "n")},
        where=[
            "c = sqrt(2 / pi)",
            "a = 0.044715",
            "T = tanh(c * (X + a * X**3))",
            "Y = X * (1 + T) / 2",
            "S = c * ((1 - T**2) * (1 + 3 * a * X**2))",
        ],
        of="inner(G, Y)",
        equals="G * (1 + T + X * S) / 2",
        steps=[
            ("d(T) == S * dX", r"chain rule, with $\tanh' = 1 - \tanh^2$"),
            ("d(Y) == ((1 + T) * dX + X * S * dX) / 2", "product rule"),
            ("inner(G * (1 + T + X * S), dX) / 2", "move the slopes across"),
        ],
        use="The form in GPT-2 and its descendants. The backward pass must match the form that the "
        "forward pass used.",
        keywords=("approximate GELU", "gelu_new"),
        builds_on=("gelu", "tanh"),
    ),
    Identity(
        id="silu",
        title="SiLU",
        kind="gradient",
        wrt="X",
        given={"X": Batch("m", "n"), "G": Batch("m", "n")},
        where=["S = sigmoid(X)", "Y = X * S"],
        of="inner(G, Y)",
        equals="G * (S + Y * (1 - S))",
        steps=[
            ("d(Y) == dX * S + X * S * (1 - S) * dX", "product rule and the sigmoid"),
            ("inner(G * (S + Y * (1 - S)), dX)", "move the slopes across"),
        ],
        use=r"In a SwiGLU block the output is $Y \odot V$: put $G \odot V$ for $G$ here, and the "
        r"gradient in $V$ is $G \odot Y$.",
        keywords=("swish", "SwiGLU"),
        builds_on=("elementwise-backward", "sigmoid"),
    ),
    Identity(
        id="residual-connection",
        title="Residual connection",
        kind="gradient",
        wrt="x",
        given={"x": Vector("n"), "g": Vector("n"), "f": Function("n", "n")},
        where=["y = x + f(x)"],
        of="g @ y",
        equals="g + J_f(x).T @ g",
        steps=[
            ("g @ dx + g @ J_f(x) @ dx", "sum rule"),
            ("(g + J_f(x).T @ g) @ dx", "collect"),
        ],
        use="Where a value is used twice, its gradients add. The first term reaches early layers "
        "however small $J_f$ is. The second is the backward rule of $f$.",
        keywords=("skip connection", "ResNet", "fan-out"),
        builds_on=("vector-jacobian-product", "sum-rule"),
    ),
]

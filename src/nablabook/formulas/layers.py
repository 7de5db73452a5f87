"""The rows of the table for network layers. Images are batch, channel, row, column."""

from . import notations
from .operation import Operation
from .pieces import named, sized

_WINDOWS = "np.lib.stride_tricks.sliding_window_view"
LAYERS = [
    Operation(
        "onehot(t, n)", "10>2", "np.where(t[:, None] == np.arange(n), 1.0, 0.0)", sized("onehot")
    ),
    Operation("lookup(t, n, E)", "102>2", "E[t.astype(np.intp)]", "onehot(t, n) @ E"),
    Operation(
        "scatter(t, n, G)",
        "102>2",
        "places = (t.astype(np.intp), np.arange(t.size)); "
        "sparse.csr_array((np.ones(t.size), places), shape=(n, t.size)) @ G",
        "onehot(t, n).T @ G",
    ),
    Operation(
        "causal_softmax(S)",
        "2>2",
        "special.softmax(np.where(np.tri(S.shape[-2], S.shape[-1]), S, -np.inf), axis=-1)",
        named("causal"),
    ),
    Operation(
        "masked_softmax(S, M)",
        "22>2",
        "special.softmax(np.where(M, S, -np.inf), axis=-1)",
        "softmax(S + log(M))",
    ),
    Operation(
        "conv2d(X, K)",
        "44>4",
        f"windows = {_WINDOWS}(X, K.shape[2:], axis=(2, 3)); "
        "np.einsum('acijuv,ocuv->aoij', windows, K, optimize=True)",
        notations.contraction("c,u,v", "a,c,i+u,j+v", "o,c,u,v", "a,o,i,j"),
    ),
    Operation(
        "conv2d_kernel(X, G)",
        "44>4",
        f"windows = {_WINDOWS}(X, G.shape[2:], axis=(2, 3)); "
        "np.einsum('acuvij,aoij->ocuv', windows, G, optimize=True)",
        notations.contraction("a,i,j", "a,c,i+u,j+v", "a,o,i,j", "o,c,u,v"),
    ),
    Operation(
        "conv2d_transpose(G, K)",
        "44>4",
        "padded = np.pad(G, ((0, 0), (0, 0), (K.shape[2] - 1,) * 2, (K.shape[3] - 1,) * 2)); "
        f"windows = {_WINDOWS}(padded, K.shape[2:], axis=(2, 3)); "
        "np.einsum('aoijuv,ocuv->acij', windows, K[:, :, ::-1, ::-1], optimize=True)",
        notations.contraction("o,u,v", "a,o,i-u,j-v", "o,c,u,v", "a,c,i,j"),
    ),
    Operation("pad(X, z)", "40>4", "np.pad(X, ((0, 0), (0, 0), (z, z), (z, z)))", sized("pad")),
    Operation(
        "conv2d(X, K, t)",
        "440>4",
        f"windows = {_WINDOWS}(X, K.shape[2:], axis=(2, 3)); "
        "np.einsum('acijuv,ocuv->aoij', windows[:, :, ::t, ::t], K, optimize=True)",
        notations.contraction("c,u,v", "a,c,{0}i+u,{0}j+v", "o,c,u,v", "a,o,i,j"),
    ),
    Operation(
        "conv2d_kernel(X, G, t, r, s)",
        "44000>4",
        f"windows = {_WINDOWS}(X, (r, s), axis=(2, 3)); "
        "np.einsum('acijuv,aoij->ocuv', windows[:, :, ::t, ::t], G, optimize=True)",
        notations.contraction("a,i,j", "a,c,{0}i+u,{0}j+v", "a,o,i,j", "o,c,u,v"),
    ),
    # Two matrices of zeros and ones add each patch to the pixels that it came from.
    Operation(
        "conv2d_transpose(G, K, t, z, h, w)",
        "440000>4",
        "patches = np.einsum('aoij,ocuv->aciujv', G, K, optimize=True); "
        "down = np.add.outer(t * np.arange(G.shape[2]), np.arange(K.shape[2])).ravel() - z; "
        "across = np.add.outer(t * np.arange(G.shape[3]), np.arange(K.shape[3])).ravel() - z; "
        "tiled = patches.reshape(G.shape[0], K.shape[1], down.size, across.size); "
        "np.equal.outer(np.arange(h), down) @ tiled @ np.equal.outer(across, np.arange(w))",
        notations.contraction("o,i,j", "a,o,i,j", "o,c,x+{1}-{0}i,y+{1}-{0}j", "a,c,x,y"),
    ),
    *(
        Operation(
            f"{name}pool(X, k)",
            "40>4",
            f"windows = {_WINDOWS}(X, (k, k), axis=(2, 3)); "
            f"windows[:, :, ::k, ::k].{name}(axis=(4, 5))",
            sized(f"{name}pool"),
        )
        for name in ("sum", "max")
    ),
    Operation("channels(b)", "1>4", "b[None, :, None, None]", notations.channels),
    Operation("channel_sum(G)", "4>1", "G.sum(axis=(0, 2, 3))", notations.channel_sum),
    Operation("upsample(G, k)", "40>4", "G.repeat(k, axis=2).repeat(k, axis=3)", sized("up")),
]

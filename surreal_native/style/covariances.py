"""A stack of covariances, one for each style image, kept whole or as CP factors; and its blends."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats

DAMPING = 1e-6  # of the least squares


@dataclass(frozen=True)
class Exact:
    covariances: Floats  # (N, C, C)

    def blend(self, weights: Floats) -> Floats:
        return np.tensordot(weights.astype(np.float32), self.covariances, 1).astype(np.float64)


@dataclass(frozen=True)
class Factored:
    """Image n's covariance is about Y diag(Z[n]) Xᵀ."""

    z: Floats  # (N, R)
    y: Floats  # (C, R)
    x: Floats  # (C, R)

    def blend(self, weights: Floats) -> Floats:
        return (self.y * (weights @ self.z)) @ self.x.T


def matrix_power(covariance: Floats, ridge: float, power: float) -> Floats:
    """(covariance + ridge I)^power, also of a stack. CP keeps it neither symmetric nor positive: it is made both."""
    values, vectors = np.linalg.eigh((covariance + covariance.swapaxes(-1, -2)) / 2)
    return (vectors * (values.clip(0)[..., None, :] + ridge) ** power) @ vectors.swapaxes(-1, -2)


def relative_error(factors: Factored, covariances: Floats, weights: NDArray[Any]) -> float:
    """In Frobenius norm, over all images by their weights."""
    apart = [np.square((factors.y * z) @ factors.x.T - exact).sum() for z, exact in zip(factors.z, covariances)]
    return float(np.sqrt(weights @ apart / max(weights @ np.square(covariances).sum((1, 2)), 1e-30)))


def contract(stack: Floats, decomposition: tuple[Any, list[Floats]], mode: int) -> Floats:
    """The main product of a step of ALS, for symmetric matrices.

    TensorLy's own first makes a C² × R matrix: a gigabyte at 512 channels.
    """
    scales, (z, y, x) = decomposition
    reduced = np.tensordot(stack, y if mode == 2 else x, 1)
    return scales * (np.einsum("nir,ir->nr", reduced, y) if mode == 0 else np.einsum("nir,nr->ir", reduced, z))


def condensed(stack: Floats, count: int) -> Floats:
    """The stack's `count` main components. A CP of that rank spans no more, so the steps need not see every image."""
    from tensorly.tenalg.svd import randomized_svd

    _, sizes, components = randomized_svd(stack.reshape(len(stack), -1), min(count, stack[0].size), random_state=0)
    return (sizes[:, None] * components).reshape(-1, *stack.shape[1:])


@cache
def tensor_algebra() -> Any:
    from tensorly.tenalg.core_tenalg import CoreTenalgBackend

    class Algebra(CoreTenalgBackend, backend_name="surreal"):  # type: ignore[misc, call-arg]
        unfolding_dot_khatri_rao = staticmethod(contract)

    return Algebra()


def factor(covariances: Floats, rank: int, ridge: float) -> Factored:
    """The CP decomposition of an (N, C, C) stack, by TensorLy's alternating least squares.

    The stack is whitened by its mean first, so that weak directions, which the decoder shows as much as strong ones,
    are fitted as well. Below full rank, where directions must be dropped, it is whitened only half way.
    """
    import tensorly
    from tensorly.decomposition import parafac

    count, channels = covariances.shape[:2]
    # Images without the class, or flat in it, stay out: parafac cannot take zeros.
    used = np.trace(covariances, axis1=1, axis2=2) > 1e-6 * ridge
    z = np.zeros((count, rank), np.float32)
    if not used.any():
        return Factored(z, *np.zeros((2, channels, rank), np.float32))
    mean = covariances[used].mean(0, dtype=np.float64)
    power = 0.5 if rank >= channels else 0.25
    whiten, colour = matrix_power(mean, ridge, -power), matrix_power(mean, ridge, power)
    stack = whiten @ covariances[used] @ whiten

    # Start from the axes that the images share best; for one image they are the exact answer.
    axes = np.linalg.eigh(np.tensordot(stack, stack, ([0, 2], [0, 1])))[1][:, ::-1][:, :rank]
    extra = np.random.default_rng(0).normal(size=(channels, rank - axes.shape[1])) / channels**0.5
    axes = np.hstack([axes, extra])
    with (
        tensorly.backend_context("numpy", local_threadsafe=True),
        tensorly.tenalg.backend_context(tensor_algebra(), local_threadsafe=True),
    ):
        main = condensed(stack, rank) if len(stack) > rank else stack
        start = (np.ones(rank), [contract(main, (1, [axes, axes, axes]), 0), axes, axes.copy()])
        _, (_, y, x) = parafac(main, rank, init=start, n_iter_max=60, tol=1e-5, l2_reg=DAMPING)
    overlaps = (y.T @ y) * (x.T @ x) + DAMPING * np.eye(rank)
    z[used] = np.linalg.solve(overlaps, contract(stack, (1, [z, y, x]), 0).T).T
    return Factored(z, (colour @ y).astype(np.float32), (colour @ x).astype(np.float32))

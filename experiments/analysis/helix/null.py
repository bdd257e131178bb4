"""Smooth random curves with no preferred period, given another curve's PCA spectrum and noise."""

import functools

import numpy as np

COMPONENTS = 6
_CURVES = 99
_CHANNELS = 64


@functools.lru_cache(maxsize=8)
def _draws(time: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Unit-length principal components of Gaussian-process curves, and white noise: (curves, positions, components)."""
    rng = np.random.default_rng(0)
    cycles = np.arange(1, 25) / 3  # over the window; thirds, so that a curve doesn't close on itself
    angle = 2 * np.pi * np.outer(time, cycles)
    waves = np.hstack([np.cos(angle), np.sin(angle)])
    basis, waves = np.linalg.qr(waves - waves.mean(axis=0))

    # Matérn spectra, from as rough as a random walk to nearly Gaussian, in anything from a few directions to many
    smoothness, scale = np.exp(rng.uniform(np.log([0.5, 0.15]), np.log([10, 1.0]), (_CURVES, 2))).T[..., None]
    power = (1 + (2 * np.pi * cycles * scale) ** 2 / (2 * smoothness)) ** -(smoothness + 0.5)
    channels = np.arange(1, _CHANNELS + 1) ** -rng.uniform(-0.5, 1.5, (_CURVES, 1, 1)).clip(0)
    weights = np.tile(np.sqrt(power), 2)[..., None] * rng.normal(size=(_CURVES, 2 * len(cycles), _CHANNELS)) * channels
    shapes = basis @ np.linalg.svd(waves @ weights, full_matrices=False).U[..., :COMPONENTS]
    shapes *= np.sign(shapes[:, :1])  # the sign of a component differs between linear algebra libraries
    return shapes, rng.normal(size=shapes.shape)


def null_curves(time: np.ndarray, spectrum: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """`spectrum` is each component's sum of squares, and `noise` its white noise's variance at each position."""
    shapes, white = _draws(tuple(time))
    return shapes * np.sqrt((spectrum - noise.sum(axis=0)).clip(0)) + white * np.sqrt(noise)

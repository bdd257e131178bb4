"""Planted curves."""

import numpy as np

T = np.arange(80.0)


def helix(t=T, period=20, radius=2, pitch=3, squash=1, lean=0):
    angle, height = 2 * np.pi * t / period, pitch * t / period
    return np.stack([radius * np.cos(angle) + lean * height, squash * radius * np.sin(angle), height], axis=-1)


def embed(curve, width=128, noise=0.0, seed=0):
    """Rotate and move a curve; `noise` is the root mean square length of what is added to a point."""
    rng = np.random.default_rng(seed)
    states = curve @ np.linalg.qr(rng.normal(size=(width, curve.shape[1]))).Q.T + 5 * rng.normal(size=width)
    return states + noise / np.sqrt(width) * rng.normal(size=states.shape)

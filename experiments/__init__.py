"""The paper's experiments: presets, sweeps, measurements and the runs that ship."""

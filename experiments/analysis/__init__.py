"""Functions from arrays to results. They know nothing of files, Keras or plots."""

"""The Transformer of the paper's section 2, on padded batches."""

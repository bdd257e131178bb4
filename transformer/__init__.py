"""The paper's Transformer: corpus, tokenizer, batches, model, training and decoding."""

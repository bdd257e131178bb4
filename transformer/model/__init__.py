"""The plain Transformer, on padded batches. Read it in the order of the paper's section 2.

positions    the positional vectors P (Equation 1)
attention    multi-head attention (Equation 4)
relative     baselines that give position to attention: rotary and ALiBi
layers       attention and a feed-forward network, each with Add & Norm (Figure 2)
transformer  embedding, combiner and layers, as an encoder and a decoder
stages       the names of the states that a hook is shown
decoding     one token after another
weights      the names under which the weights are stored
"""

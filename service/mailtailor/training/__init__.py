"""From a request for training to a live model. `methods` has the learning itself."""

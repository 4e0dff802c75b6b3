"""From a request for training to a live model. `learning` has the mathematics."""

"""Small learnt models: codebooks, SVMs and networks."""

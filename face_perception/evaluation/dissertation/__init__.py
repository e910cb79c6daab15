"""The methods of M. F. Karaaba's dissertation that serve `evaluate` alone, and its tables."""

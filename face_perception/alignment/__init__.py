"""From rough points to exact ones: eye-pair, eyes and refinement."""

"""Array types, geometry, warping and image features."""

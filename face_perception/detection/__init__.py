"""Finds faces: the proposal network, the Viola-Jones cascade and the face network."""

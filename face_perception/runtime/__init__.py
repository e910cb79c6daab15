"""Compiled kernels, threads and process set-up."""

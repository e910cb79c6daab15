"""Collects a person's samples, and checks that they show one person."""

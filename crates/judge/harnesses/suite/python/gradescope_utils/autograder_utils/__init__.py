"""Decorators, a check for files, and a runner that writes `results.json`."""

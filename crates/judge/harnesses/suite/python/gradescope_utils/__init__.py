"""What tests that were written for Gradescope import, so that they run unchanged."""

"""Draws, records and shrinks random Paddle programs. docs/development.md describes `./dev random`."""

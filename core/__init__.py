"""Bedside: published clinical methods, run on a team's own data."""

from pathlib import Path

__version__ = "0.3.0"

ASSETS = Path(__file__).resolve().parent.parent / "assets"

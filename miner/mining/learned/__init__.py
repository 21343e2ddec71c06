"""Runs the small trained models. `python -m training` makes their parameters."""

from pathlib import Path

PARAMETERS = Path(__file__).with_name("parameters")

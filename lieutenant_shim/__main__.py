"""This module lets `python -m lieutenant_shim` run the command."""

from lieutenant_shim.cli import main

main()

"""Networks in the files that other programs use."""

from core.networks.files.nodes import checked_table
from core.networks.files.reading import read_network
from core.networks.files.writing import FORMATS, to_pgmpy, write_network

__all__ = ["FORMATS", "checked_table", "read_network", "to_pgmpy", "write_network"]

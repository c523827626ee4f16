"""Bytes -> network. pgmpy's readers refuse many valid files, and pass over nodes in others."""

import re
from collections.abc import Callable
from functools import lru_cache
from xml.etree.ElementTree import ParseError

from core.data.formats.delimited import decode_text
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.networks.files.bif import read_bif, read_xmlbif
from core.networks.files.genie import read_xdsl
from core.networks.files.hugin import read_net
from core.networks.files.writing import FORMATS
from core.networks.network import Network

MAX_BYTES = 5 * 2**20
_READERS: dict[str, Callable[[str], Network]] = {
    r"<smile\b": read_xdsl,
    r"<BIF\b": read_xmlbif,
    r"\bpotential\s*\(": read_net,
    r"\bprobability\s*\(": read_bif,
}


@lru_cache(maxsize=8)
def read_network(name: str, data: bytes) -> Network:
    """The format is told from the content. ``name`` is for messages."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{quote(name)} is larger than a network's limit of 5 MB.")
    text = re.sub(r"\r\n?", "\n", decode_text(data, None)[0]).lstrip()
    reader = next((read for mark, read in _READERS.items() if re.search(mark, text)), None)
    if reader is None:
        raise InputError(f"{quote(name)} is not a network in {listing(FORMATS.values())} format.")
    try:
        return reader(text)
    except InputError:
        raise
    except (ValueError, LookupError, ParseError) as error:
        raise InputError(
            f"{quote(name)} could not be read as a network of discrete nodes, each with a full "
            "table and with no cycle among them. Open it in the program that made it, and save it "
            "again."
        ) from error

"""FT-IR and XRD files -> scans, as the file holds them -> spectra, as the study uses them."""

from core.data import ReadOptions, limits
from core.data.formats.delimited import decode_text
from core.data.formats.foreign import refuse_foreign
from core.data.formats.workbook import WORKBOOK_STARTS
from core.data.reader import open_file
from core.data.spectra import instruments, jcamp
from core.data.spectra.columns import scans_in_cells, scans_in_text
from core.data.spectra.meaning import Spectrum, understand
from core.data.spectra.scan import Scan

_TEXT_FORMATS = (
    (instruments.XRDML, instruments.read_xrdml),
    (instruments.RAS, instruments.read_ras),
    (instruments.UXD, instruments.read_uxd),
    (instruments.ASP, instruments.read_asp),
    (jcamp.DATA_TABLE, jcamp.read_jcamp),
)


def read_scans(data: bytes) -> dict[str, Scan]:
    """A wide table's scans by material, or a file's only scan under the key ""."""
    limits.check_bytes(len(data))
    refuse_foreign(data)
    if data.startswith(WORKBOOK_STARTS):
        return scans_in_cells(open_file(data, ReadOptions()).grid.cells)
    text = "\n".join(decode_text(data, None)[0].rstrip("\x1a").splitlines())  # DOS's end mark
    for mark, read in _TEXT_FORMATS:
        if mark.search(text):
            return {"": read(text)}
    return scans_in_text(text)


def read_spectra(data: bytes, name: str = "") -> dict[str, Spectrum]:
    return {part: understand(scan, name) for part, scan in read_scans(data).items()}


def describe_spectra(name: str, data: bytes) -> list[dict[str, object]]:
    """Each spectrum in a file, as it was understood."""
    return [
        {
            "name": part,
            "kind": spectrum.technique,
            "points": len(spectrum.x),
            "highest_at": float(spectrum.x[spectrum.y.argmax()]),
            "read_as": spectrum.how,
        }
        for part, spectrum in read_spectra(data, name).items()
    ]

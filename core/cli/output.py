"""Results go to standard output, and all else to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Mapping


def tell(notes: Iterable[object]) -> None:
    for note in notes:
        print(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(note)), file=sys.stderr)


def print_json(content: Mapping[str, object]) -> None:
    print(json.dumps(content, ensure_ascii=False, indent=2, allow_nan=False))

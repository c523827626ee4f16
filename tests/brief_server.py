"""``bedside``, but a small table is split once while the working folder has a file "one-split"."""

import sys
from pathlib import Path

from core.cli import main
from core.data.folds import repeats_for
from core.evaluation import splits

if __name__ == "__main__":
    splits.repeats_for = lambda rows: 1 if Path("one-split").exists() else repeats_for(rows)
    sys.exit(main())

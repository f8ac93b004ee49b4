"""Settings and folders, which the command line reads without NumPy."""

from os import PathLike
from pathlib import Path

type Folder = str | PathLike[str]

# Those of the published run.
REPLICATIONS = 1000
SEED = 1993
# The columns of results that follow the factors. Format 2 adds "sample".
FORMAT_1 = ["method", "replication", "train_rate", "test_rate", "status"]
# For the processes that we own. At Python's threshold, the garbage collector takes a
# seventh of the time of our imports.
GC_THRESHOLD = 100_000

PACKAGE = Path(__file__).resolve().parent
#: The project's folder, or None if the package was installed from a wheel.
CHECKOUT = None if (PACKAGE / "_book").is_dir() else PACKAGE.parents[1]
#: The folder that holds _config.yml, _toc.yml and book/.
SOURCES = CHECKOUT or PACKAGE / "_book"
#: The folder of the release's means and verdicts.
RECORD = SOURCES / "book" / "record"

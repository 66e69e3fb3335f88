"""A build that kills itself just before the first commit that no earlier such build has reached."""

import os
import re
import signal
import sys
from pathlib import Path

from helpers import build

from pincite.warehouse.cleanup import delete_scratch
from pincite.warehouse.folder import CorpusFolder

if __name__ == "__main__":
    corpus, log = map(Path, sys.argv[1:])
    rename = Path.replace

    def dying_rename(source, target):
        step = re.sub(r"\.tmp-\w+", "old snapshot", str(target.relative_to(corpus)))
        if step not in log.read_text().splitlines():
            log.write_text(f"{log.read_text()}{step}\n")
            os.kill(os.getpid(), signal.SIGKILL)
        return rename(source, target)

    Path.replace = dying_rename
    delete_scratch(CorpusFolder(corpus))
    build(corpus, embed=True)

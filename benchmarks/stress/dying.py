"""`python -m benchmarks.stress.dying N ARGUMENT...`: the command, killed at its Nth use of the database.

If it gets to the end, its last line on stderr is the number of uses.
"""

import atexit
import itertools
import signal
import sys

from hardwon import cli
from hardwon.capture import importer
from hardwon.store.database import Store


def main():
    last, uses, connection = int(sys.argv.pop(1)), itertools.count(1), Store._connection

    def counted(database):
        if next(uses) == last:
            signal.raise_signal(signal.SIGKILL)
        return connection(database)

    Store._connection = counted
    importer._BATCH_SIZE = 20_000  # so that small logs, too, are committed in parts
    atexit.register(lambda: print(next(uses) - 1, file=sys.stderr))
    cli.main()


if __name__ == "__main__":
    main()

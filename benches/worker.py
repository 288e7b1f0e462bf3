"""One contender in a process of its own: `worker.py MODULE.FUNCTION OPTIONS DATA ANSWER`.

The function takes the data and the options, prepares what it likes, and returns the work to time.
The worker prints 0 when ready. Each line of input then runs the work once and prints its seconds.
The end of input prints the peak memory and saves the last answer.
"""

import gc
import json
import os
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np


def peak_bytes() -> int:
    """The peak resident memory of this process, or of a command it ran."""
    # getrusage would count the memory of the process that started this one.
    own = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return 1024 * max(int(own), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)


def main(name: str, options: str, data_file: str, answer_file: str) -> None:
    # Whatever a contender prints must stay out of the replies and the table.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    module, function = name.split(".")
    prepare = getattr(import_module(f"contenders.{module}"), function)
    with np.load(data_file) as data:
        work = prepare(dict(data), **json.loads(options))
    # Spares each collection a walk through all that was imported.
    gc.freeze()
    print(0, file=replies)

    answer = {}
    for _ in sys.stdin:
        # Or what the last run left behind would count towards the peak.
        answer.clear()
        gc.collect()
        start = time.perf_counter()
        answer = work()
        print(time.perf_counter() - start, file=replies)
    print(peak_bytes(), file=replies)
    np.savez(answer_file, **answer)


if __name__ == "__main__":
    main(*sys.argv[1:])

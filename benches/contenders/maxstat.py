"""R's maxstat in a loop. R starts, and reads its data, outside the timer."""

import atexit
import subprocess
from pathlib import Path

import numpy as np

from peers import RSCRIPT


def cutpoint(data, call):
    genes, rows = data["sampled_genes"], data["rows"]
    words = [RSCRIPT, "--vanilla", Path(__file__).with_suffix(".R"), call]
    r = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(r.communicate)

    def ask(*arrays):
        for array in arrays:
            print(*(float(value).hex() for value in array.flat), file=r.stdin)
        print(file=r.stdin, flush=True)
        return np.array([float.fromhex(word) for word in r.stdout.readline().split()])

    ask(data["time"], data["event"], genes, rows + 1)
    return lambda: {"cuts": ask().reshape(len(genes), len(rows))}

# /// script
# requires-python = "==3.14.*"
# dependencies = ["k-means-constrained>=0.9.1"]
# ///
"""k-means-constrained at its defaults. It has no build for Python 3.15, so uv runs it by itself.

Reads the points, their number of clusters and the size limit as JSON, and prints the labels and the seconds.
"""

import json
import sys
import time

import numpy as np
from k_means_constrained import KMeansConstrained

if __name__ == "__main__":
    points, count, size = json.load(sys.stdin)
    xy = np.array(points)
    KMeansConstrained(2, size_max=10, n_jobs=-1).fit(xy[:20])  # starts its worker processes
    start = time.perf_counter()
    labels = KMeansConstrained(count, size_max=size, n_jobs=-1, random_state=0).fit(xy).labels_
    json.dump([labels.tolist(), time.perf_counter() - start], sys.stdout)

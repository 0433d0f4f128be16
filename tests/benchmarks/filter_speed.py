"""The filters against scikit-learn, and their growth with the corpus, as ratios from one run.

python tests/benchmarks/filter_speed.py
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from scipy import sparse
from sklearn.feature_selection import chi2, mutual_info_classif

from termsieve import load_corpus, score_terms

EIGHT = ["df", "dia", "ig", "chi", "cmfs", "ocfs", "fcfs", "exfcfs"]


def seconds(*jobs, repeats=30):
    """The median time of each job. They take turns, so that all meet the same machine."""
    times = np.empty((repeats, len(jobs)))
    for turn in range(repeats):
        for place, job in enumerate(jobs):
            started = time.process_time()
            job()
            times[turn, place] = time.process_time() - started
    return np.median(times, axis=0)


def report(what, value):
    print(f"{what:<58}{value:>12}")


def peak_megabytes_when_wide():
    """The whole process's peak, for a synthetic matrix of News20's shape."""
    generator = np.random.default_rng(0)
    rows, columns, per_row = 20_000, 1_355_191, 450
    indices = generator.integers(columns, size=rows * per_row, dtype=np.int32)
    values = generator.integers(1, 4, size=len(indices))
    starts = np.arange(rows + 1, dtype=np.int32) * per_row
    counts = sparse.csr_array((values, indices, starts), shape=(rows, columns))
    counts.sum_duplicates()
    score_terms(counts, generator.integers(20, size=rows), EIGHT)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        peak = fresh.submit(peak_megabytes_when_wide).result()
    train = load_corpus("reuters").train.with_copies()
    X, y = train.counts, train.membership.argmax(axis=1)
    X10, y10 = sparse.vstack([X] * 10, format="csr"), np.tile(y, 10)
    presence = (X > 0).astype(np.int8).tocsc()

    eight, theirs, gain, tenfold = seconds(
        lambda: score_terms(X, y, EIGHT),
        lambda: chi2(X, y),
        lambda: score_terms(X, y, "ig"),
        lambda: score_terms(X10, y10, EIGHT),
    )
    [information] = seconds(lambda: mutual_info_classif(presence, y), repeats=1)
    print(f"Reuters, {X.shape[0]:,} × {X.shape[1]:,}: eight scores {1000 * eight:.0f} ms")
    report("eight scores / scikit-learn's chi2", f"{eight / theirs:.2f}×")
    report("mutual_info_classif / IG", f"{information / gain:,.0f}×")
    report("ten times the documents / once", f"{tenfold / eight:.1f}×")
    report("peak memory, 20,000 × 1,355,191, 20 categories", f"{peak:,.0f} MB")


if __name__ == "__main__":
    main()

"""Compare our classifier, IG and CHI with Weka's own.

Needs Java and Weka (Debian: `apt-get install weka`), which the project does not depend on:

    python tests/benchmarks/weka_agreement.py /usr/share/java/weka.jar [reuters ohsumed]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from termsieve import load_corpus, score_terms
from termsieve.book.nam.comparisons import measured
from termsieve.book.nam.protocol import Experiment, predict

SELECTIONS = [("exfcfs", 20), ("chi", 60), ("fcfs", 200), ("ig", 1000)]


def write_arff(path, matrix, labels, n_classes, kind="numeric"):
    matrix = matrix.sorted_indices()
    width = matrix.shape[1]
    lines = ["@relation documents", *(f"@attribute t{t} {kind}" for t in range(width))]
    lines += [f"@attribute category {{{','.join(map(str, range(n_classes)))}}}", "@data"]
    for row, label in enumerate(labels):
        entries = slice(*matrix.indptr[row : row + 2])
        pairs = zip(matrix.indices[entries], matrix.data[entries].tolist(), strict=True)
        lines.append("{" + "".join(f"{t} {value}," for t, value in pairs) + f"{width} {label}}}")
    path.write_text("\n".join(lines) + "\n")
    return path


def weka(jar, *arguments):
    command = ["java", "-cp", jar, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def compare_classifiers(jar, folder, experiment):
    train, targets, test = experiment.train_weights, experiment.targets, experiment.test_weights
    n_classes = len(experiment.corpus.categories)
    for score, size in SELECTIONS:
        columns = np.sort(experiment.ranking(score)[:size])
        unknown = np.zeros(test.shape[0], int)
        files = [
            *("-t", write_arff(folder / "train.arff", train[:, columns], targets, n_classes)),
            *("-T", write_arff(folder / "test.arff", test[:, columns], unknown, n_classes)),
        ]
        printed = weka(jar, "weka.classifiers.functions.SMO", *files, "-p", 0)
        theirs = np.array(re.findall(r"^\s*\d+\s+\d+:\d+\s+\d+:(\d+)", printed, re.M), int)
        ours = predict((train, targets, test), columns)
        our_f1, their_f1 = (measured(experiment.outcomes(p).sum(axis=0)) for p in (ours, theirs))
        print(
            f"  SMO on {score} {size}: {(ours == theirs).mean():.2%} of the predictions equal;",
            *(f"{name} {our_f1[name]:.2f} (Weka {their_f1[name]:.2f})" for name in our_f1),
        )


def compare_scores(jar, folder, experiment):
    """Weka scores a term against all classes at once, so it gets one category against the rest."""
    columns = np.sort(experiment.ranking("df")[:1000])
    presence = (experiment.train.counts[:, columns] > 0).astype(int)
    evaluators = {"ig": ("InfoGain", np.log(2)), "chi": ("ChiSquared", 1)}  # Weka's IG is in bits
    for score, (evaluator, unit) in evaluators.items():
        ours = score_terms(presence, experiment.targets, score, per_category=True) / unit
        theirs = np.full_like(ours, np.nan)
        for category in range(len(ours)):
            inside = (experiment.targets == category).astype(int)
            data = write_arff(folder / "presence.arff", presence, inside, 2, "{0,1}")
            name = f"weka.attributeSelection.{evaluator}AttributeEval"
            printed = weka(jar, name, "-s", "weka.attributeSelection.Ranker", "-i", data)
            for value, term in re.findall(r"^\s*(\S+)\s+\d+ t(\d+)$", printed, re.M):
                theirs[category, int(term)] = float(value)
        gap = np.abs(ours - theirs).max()
        print(f"  {score}: {ours.size:,} values up to {ours.max():.4g}, at most {gap:.1e} apart")


if __name__ == "__main__":
    jar, *names = sys.argv[1:]
    for name in names or ["reuters"]:
        print(name)
        prepared = Experiment(load_corpus(name))
        with tempfile.TemporaryDirectory() as scratch:
            compare_classifiers(jar, Path(scratch), prepared)
            compare_scores(jar, Path(scratch), prepared)

"""Farm-Ads: text ads from farming sites, and whether the site's owner accepted each."""

import gzip
import zipfile
import zlib

import numpy as np

from termsieve.corpora.corpus import Corpus
from termsieve.corpora.download import data_folder, fetch
from termsieve.corpora.two_class import read_svmlight, two_class_corpus

URL = "https://archive.ics.uci.edu/static/public/218/farm+ads.zip"
SOURCE = (
    "Farm Ads, by Chris Mesterharm and Michael Pazzani; UCI Machine Learning Repository, CC BY 4.0"
)
FEATURES = 54_877


def load(train_rows: int | None = None) -> Corpus:
    """From UCI's archive, or from its member `farm-ads-vect` saved as `farm-ads-vect.gz`.

    Çatak's Table 1 has `train_rows=4000`.
    """
    vectors, names = data_folder() / "farm-ads-vect.gz", data_folder() / "farm-ads-terms.txt.gz"
    terms: list[bytes] = []
    if vectors.is_file():
        matrix, labels = read_svmlight(vectors, FEATURES)
        if names.is_file():
            terms = gzip.decompress(names.read_bytes()).split()
    else:
        path = fetch("farm+ads.zip", URL)
        try:
            with zipfile.ZipFile(path) as archive, archive.open("farm-ads-vect") as member:
                matrix, labels = read_svmlight(path, FEATURES, member)
                ads = archive.read("farm-ads").splitlines()
        except (zipfile.BadZipFile, zlib.error, KeyError) as error:
            raise ValueError(
                f"{path} is not the Farm Ads archive ({error}). Delete it and fetch it again."
            ) from error
        # Columns are numbered in order of first appearance; each line opens with its label.
        terms = list(dict.fromkeys(term for ad in ads for term in ad.split()[1:]))
    named = np.array([term.decode("latin-1") for term in terms], dtype=object)
    return two_class_corpus(
        "farm-ads", matrix, labels, SOURCE, train_rows, named if len(named) == FEATURES else None
    )

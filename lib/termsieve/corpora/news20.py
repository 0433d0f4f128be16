"""20 Newsgroups with two classes: science, computing and sales against the rest."""

import tarfile
import zlib
from pathlib import Path, PurePosixPath

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from termsieve.corpora.corpus import Corpus
from termsieve.corpora.download import fetch
from termsieve.corpora.two_class import LIBSVM, read_svmlight, two_class_corpus

POSTS_URL = "http://qwone.com/~jason/20Newsgroups/20news-bydate.tar.gz"
SOURCE = "20 Newsgroups, collected by Ken Lang"
FEATURES = 1_355_191
POSITIVE_GROUPS = ("sci.", "comp.", "misc.forsale")


def load_binary(train_rows: int | None = None) -> Corpus:
    """LIBSVM's `news20.binary`, in the file's order. Çatak's Table 1 has `train_rows=18000`."""
    path = fetch("news20.binary.bz2", LIBSVM + "news20.binary.bz2")
    matrix, labels = read_svmlight(path, FEATURES)
    source = f"{SOURCE}; news20.binary of the LIBSVM collection"
    return two_class_corpus("news20-binary", matrix, labels, source, train_rows)


def load_rebuilt(train_rows: int | None = None) -> Corpus:
    """A stand-in made from the posts: presence of words and word pairs, unit rows, shuffled.

    As in the original, the columns are those of all posts, so some occur in test rows alone.
    """
    posts = _read_posts(fetch("20news-bydate.tar.gz", POSTS_URL))
    names = sorted(posts)
    # The legacy generator's stream is frozen, so the order holds in every NumPy release.
    names = [names[at] for at in np.random.RandomState(0).permutation(len(names))]
    vectorizer = CountVectorizer(ngram_range=(1, 2), binary=True, encoding="latin-1", dtype=float)
    matrix = sparse.csr_array(normalize(vectorizer.fit_transform(posts[name] for name in names)))
    labels = np.array([name.parent.name.startswith(POSITIVE_GROUPS) for name in names])
    source = f"A stand-in for news20.binary, rebuilt from {SOURCE}, in Jason Rennie's version"
    terms = vectorizer.get_feature_names_out()
    return two_class_corpus(
        "news20-rebuilt", matrix.sorted_indices(), labels, source, train_rows, terms
    )


def _read_posts(path: Path) -> dict[PurePosixPath, bytes]:
    try:
        with tarfile.open(path) as archive:
            opened = ((member.name, archive.extractfile(member)) for member in archive)
            posts = {PurePosixPath(name): post.read() for name, post in opened if post}
        if not posts:
            raise EOFError("it holds no posts")
    except (tarfile.TarError, zlib.error, EOFError) as error:
        raise ValueError(
            f"{path} is not a whole archive ({error}). Delete it and fetch it again."
        ) from error
    return posts

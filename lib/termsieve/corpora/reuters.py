"""Reuters-21578, bundled as counts of words: the ModApte split, ten largest categories."""

from pathlib import Path
from xml.sax.saxutils import unescape

import numpy as np
import pandas as pd
from scipy import sparse

from termsieve._files import atomic_path, write_text
from termsieve._places import BUNDLE
from termsieve.corpora.corpus import Corpus
from termsieve.corpora.labelled_texts import WordCounts, within
from termsieve.text.stems import StopWords

SOURCE = (
    "Reuters-21578, Distribution 1.0 (ModApte split, ten largest categories). Labelled by staff "
    "of Reuters and Carnegie Group; prepared by David Lewis. For research use."
)
COUNTS_FILE = "reuters_words.npz"
SAMPLE_FILE = "reuters_sample.csv"
STOP_LIST_FILE = "smart_stop_words.txt"
SAMPLE_PER_CATEGORY = 45


def load(*, stop_words: StopWords = "english", stemmer: str | None = "porter") -> Corpus:
    """The bundled corpus, with a 0/1 label matrix."""
    with np.load(BUNDLE / "data" / COUNTS_FILE) as stored:
        parts = (stored["data"].astype(np.int64), stored["indices"], stored["indptr"])
        counts = sparse.csr_array(parts, shape=(len(stored["split"]), len(stored["words"])))
        words = WordCounts(
            counts, stored["words"], stored["labels"], stored["categories"], stored["split"]
        )
    return words.corpus("reuters", SOURCE, stop_words, stemmer)


def read_sample() -> pd.DataFrame:
    """A few hundred of the articles as text; `categories` are joined by "|"."""
    return pd.read_csv(BUNDLE / "data" / SAMPLE_FILE)


def smart_stop_words() -> list[str]:
    """The stop list of the SMART system, which is distributed with this corpus."""
    return (BUNDLE / "data" / STOP_LIST_FILE).read_text(encoding="ascii").split()


def read_texts(folder: Path) -> pd.DataFrame:
    """The articles of the ten largest categories, from NLTK's unpacked `reuters` corpus."""
    rows = []
    for line in (folder / "cats.txt").read_text(encoding="ascii").splitlines():
        name, *categories = line.split()
        part, number = name.split("/")
        text = unescape((folder / name).read_text(encoding="latin-1"))
        rows.append((int(number), text, categories, "train" if part == "training" else "test"))
    articles = pd.DataFrame(sorted(rows), columns=["id", "text", "categories", "split"])
    training = articles.loc[articles["split"] == "train", "categories"]
    return within(articles, training.explode().value_counts().index[:10])


def rebuild(nltk_folder: Path, output: Path) -> None:
    """Write the counts, the text sample and the stop list into `output`."""
    # Everything is read and checked first, so that a bad folder replaces none of the three.
    articles = read_texts(nltk_folder)
    stop_list = (nltk_folder / "stopwords").read_text(encoding="ascii")
    drawn = articles.explode("categories").groupby("categories")
    if (sizes := drawn.size()).min() < SAMPLE_PER_CATEGORY:
        raise ValueError(
            f"{nltk_folder} is not the whole corpus: {sizes.idxmin()} has {sizes.min()} articles, "
            f"and the sample takes {SAMPLE_PER_CATEGORY} of each category."
        )
    words = WordCounts.of(articles)
    with atomic_path(output / COUNTS_FILE) as scratch:
        np.savez_compressed(
            scratch,
            data=words.counts.data.astype(np.uint16),
            indices=words.counts.indices.astype(np.int32),
            indptr=words.counts.indptr.astype(np.int32),
            words=words.words.astype(str),
            labels=words.labels,
            categories=words.categories,
            split=words.split,
            ids=articles["id"].to_numpy(),
        )
    sample = articles.loc[np.unique(drawn.sample(SAMPLE_PER_CATEGORY, random_state=0).index)]
    sample = sample.assign(categories=sample["categories"].str.join("|"))
    write_text(output / SAMPLE_FILE, sample.to_csv(index=False, lineterminator="\n"))
    write_text(output / STOP_LIST_FILE, stop_list)

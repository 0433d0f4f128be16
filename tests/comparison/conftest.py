import numpy as np
import pytest


def invented(n_documents=120, n_categories=3, seed=0):
    """Texts whose words lean towards their category, with a long tail of rare ones."""
    generator = np.random.default_rng(seed)
    words = np.array([f"{a}{b}{c}k" for a in "bdfg" for b in "aiou" for c in "lmnprtvz"])
    labels = np.arange(n_documents) % n_categories
    leanings = generator.gamma(0.4, size=(n_categories, len(words))) + 0.3
    leanings /= np.arange(1, len(words) + 1)
    texts = [
        " ".join(generator.choice(words, 12, p=leanings[label] / leanings[label].sum()))
        for label in labels
    ]
    return np.array(texts, dtype=object), np.array(list("cabd"))[labels]


@pytest.fixture(scope="session")
def make_texts():
    return invented


@pytest.fixture(scope="session")
def texts():
    return invented()


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMSIEVE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"

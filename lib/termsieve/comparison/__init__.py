"""One experiment: select, train, score."""

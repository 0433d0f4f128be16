"""Sparse batches parked in a scratch file, to be read again without parsing their text again."""

from collections.abc import Iterator
from typing import IO

import numpy as np
from scipy import sparse


class Spool:
    """Pairs of matrices, written one after the other and then read any number of times."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._shapes: list[list[tuple[int, int]]] = []

    def append(self, *matrices: sparse.csr_array) -> None:
        self._shapes.append([matrix.shape for matrix in matrices])
        for matrix in matrices:
            values = matrix.data
            if values.dtype.kind == "i":
                values = values.astype(np.min_scalar_type(values.max(initial=0)))
            for part in (values, matrix.indices, matrix.indptr):
                np.save(self._file, part)

    def __iter__(self) -> Iterator[list[sparse.csr_array]]:
        self._file.seek(0)
        for shapes in self._shapes:
            yield [self._next_matrix(shape) for shape in shapes]

    def _next_matrix(self, shape: tuple[int, int]) -> sparse.csr_array:
        return sparse.csr_array(tuple(np.load(self._file) for _ in range(3)), shape=shape)

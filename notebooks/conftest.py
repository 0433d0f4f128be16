"""Settings under which nbval reruns the notebooks."""

import os
import tempfile

# Kernels inherit these. The cache starts empty, so every stored number is computed again.
if "PYTEST_XDIST_WORKER" not in os.environ:
    _cold_cache = tempfile.TemporaryDirectory(prefix="termsieve-cache-")
    os.environ["TERMSIEVE_CACHE"] = _cold_cache.name
os.environ["TQDM_DISABLE"] = "1"

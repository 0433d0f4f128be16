"""The wall time of the main job on empty caches, as on a fresh machine.

python tests/benchmarks/main_job.py
"""

import os
import subprocess
import sys
import tempfile
import time

TARGET_SECONDS = 300

with tempfile.TemporaryDirectory() as scratch:
    cold = {"TERMSIEVE_CACHE": f"{scratch}/studies", "NUMBA_CACHE_DIR": f"{scratch}/kernels"}
    command = [sys.executable, "-m", "termsieve", "reproduce", "--output-dir", scratch]
    started = time.perf_counter()
    subprocess.run(command, env=os.environ | cold | {"TQDM_DISABLE": "1"}, check=True)
    seconds = time.perf_counter() - started
print(f"{seconds:.0f} s on {os.cpu_count()} cores: {seconds / TARGET_SECONDS:.2f} of the target")

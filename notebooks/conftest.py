"""Settings under which nbval reruns the notebooks."""

import os

os.environ["TQDM_DISABLE"] = "1"

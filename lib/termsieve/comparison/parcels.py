"""Send a user's method to a worker as it is loaded here.

A worker that lives on keeps a module as it first imported it. After an edit and a reload it would
run the old code, and its results would be stored as the new code's.
"""

from functools import cached_property
from typing import Any

import cloudpickle

from termsieve.comparison.identity import editable_modules


class Parcel:
    """Holds `content`, and pickles the code of the user's own files instead of their names."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return _opened, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [m for m in editable_modules(self.content) if m.__name__ not in registered]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(self.content)
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def _opened(packed: bytes) -> Parcel:
    return Parcel(cloudpickle.loads(packed))

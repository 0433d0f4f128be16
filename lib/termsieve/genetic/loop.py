"""Run a search until a reason to stop, with a progress bar and checkpoints."""

import time
from collections.abc import Callable

from tqdm import tqdm

from termsieve.genetic.record import FITNESS, SIZE
from termsieve.genetic.search import Search


def run(
    search: Search,
    *,
    generations: int,
    patience: int | None,
    deadline: float,
    save: Callable[[], None],
    save_every: int,
    verbose: bool | None,
) -> str:
    """Step the search, and return why it stopped. `deadline` is on `time.monotonic`'s clock."""

    def reason_to_stop() -> str | None:
        if search.generation >= generations:
            return "generations"
        if patience is not None and search.generation - search.record.best.generation >= patience:
            return "patience"
        return "time_limit" if time.monotonic() >= deadline else None

    hidden = None if verbose is None else not verbose
    with tqdm(total=generations, initial=search.generation, unit="gen", disable=hidden) as bar:
        reason = reason_to_stop()
        while reason is None:
            search.step()
            reason = reason_to_stop()
            if reason or search.generation % save_every == 0:
                save()
            best = search.record.best.results
            bar.set_postfix_str(f"best {best[FITNESS]:.4f}, size {best[SIZE]:.0f}", refresh=False)
            bar.update()
    return reason

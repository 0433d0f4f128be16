"""Where the notebooks, the bundled data and the results are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries its own copy of notebooks/, data/ and outputs/tables/.
BUNDLE = _PACKAGE / "_bundle" if (_PACKAGE / "_bundle").is_dir() else _PACKAGE.parents[1]


def checkout() -> Path | None:
    """The checkout of this project that holds the current folder, if there is one."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / "lib" / "termsieve").is_dir() and (folder / "notebooks").is_dir():
            return folder
    return None


def book_root() -> Path:
    """The folder whose notebooks and stored tables are read: the checkout, else the bundle."""
    return checkout() or BUNDLE


def output_folder(profile: str, output_dir: str | Path | None, defaults: bool = True) -> Path:
    """The folder under which a run writes `tables/` and `figures/`.

    Only a run with the notebooks' `defaults` gets the folder of a checkout's committed results.
    """
    outputs = ((checkout() or Path.cwd()) / "outputs").resolve()
    folder = outputs / "quick" if profile == "quick" else outputs
    if output_dir is not None:
        folder = Path(output_dir).expanduser().resolve()
    if folder == outputs and checkout() and not defaults:
        folder = outputs / "custom"
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise NotADirectoryError(f"Results cannot go to {folder}, because {nearest} is a file.")
    return folder

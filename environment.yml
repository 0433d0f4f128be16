# From the root of a clone: micromamba create -f environment.yml (or conda env create).
# The dependencies themselves are listed once, in pyproject.toml.
name: termsieve
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - -e .[test]

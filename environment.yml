# Python and Pango without root: conda env create -f environment.yml && conda activate reporter
name: reporter
channels: [conda-forge]
dependencies:
  - python>=3.11
  - pango
  - pip
  - pip: ["."]

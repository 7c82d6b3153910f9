"""The commands of `./dev`, which runs this package in the conda environment that it has set up."""

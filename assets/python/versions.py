"""Prints the versions of numba-cuda and NumPy for cudalab, with 0 for a missing one. It imports neither."""

from importlib import metadata


def version_of(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "0"


print("versions:", version_of("numba-cuda"), version_of("numpy"))

"""Imports a suite's model code alone: without its trainers and their dependencies, and without a network."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

# What the suites import for training, data and downloads. None of it is installed.
UNUSED_LIBRARIES = """
    aistudio_sdk colorlog cv2 filelock huggingface_hub hydra librosa matplotlib munch omegaconf pandas
    pycocotools requests scipy skimage sklearn tqdm typeguard visualdl yaml
"""


class _BlankType(type):
    def __getattr__(cls, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return Blank

    def __call__(cls, *args, **kwargs):
        is_decorating = len(args) == 1 and callable(args[0])
        return args[0] if is_decorating else Blank


class Blank(metaclass=_BlankType):
    """Stands for anything in a module that is left out: a function, a decorator or a base class."""


class _BlankModule(ModuleType):
    __getattr__ = _BlankType.__getattr__


class _Importer:
    def __init__(self, bare, blank):
        self.bare = bare
        self.blank = blank

    def find_spec(self, name, path, target=None):
        if any(f"{name}.".startswith(f"{each}.") for each in self.blank):
            return ModuleSpec(name, self, is_package=True)
        if name in self.bare:
            spec = ModuleSpec(name, self, is_package=True)
            spec.submodule_search_locations = PathFinder.find_spec(name, path).submodule_search_locations
            return spec
        return None

    def create_module(self, spec):
        return (ModuleType if spec.name in self.bare else _BlankModule)(spec.name)

    def exec_module(self, module):
        pass


def _stay_offline(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise PermissionError(f"a suite may not use the network: {event}{arguments}")


def isolate(bare="", blank=""):
    """Call it before importing a suite. Both arguments are lists of names, separated by spaces.

    bare: packages whose `__init__.py` is not run.
    blank: modules and packages that are not read at all.
    """
    sys.addaudithook(_stay_offline)
    os.environ["HOME"] = str(Path.cwd())  # The recorder's scratch folder. Suites make folders there.
    sys.meta_path.insert(0, _Importer(bare.split(), [*UNUSED_LIBRARIES.split(), *blank.split()]))

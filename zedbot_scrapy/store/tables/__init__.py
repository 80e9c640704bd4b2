"""The tables as they are today, one module for each subject. Every change to them needs a migration."""

import pkgutil
from importlib import import_module

from zedbot_scrapy.store.tables.base import metadata

__all__ = ["metadata"]

# A table joins `metadata` when its module is imported, and foreign keys need all of them.
for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

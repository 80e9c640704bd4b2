from setuptools import find_namespace_packages, setup

# setup.cfg has the rest. It cannot both find packages and name the two that are mapped from outside the source folder.
setup(
    packages=[*find_namespace_packages(include=["zedbot_scrapy*"]), "zedbot_scrapy.schemas", "zedbot_scrapy.wrappers"]
)

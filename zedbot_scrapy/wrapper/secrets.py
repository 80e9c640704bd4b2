"""Fill in a wrapper's secrets from the environment.

A variable's name holds the shop's, which the user gives by naming the file. So a wrapper from someone else can ask for
neither another shop's secret nor any other variable.
"""

import re
from collections.abc import Mapping
from typing import Any

from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.specs import Secret


def revealed(values: Mapping[str, Any], wrapper: Wrapper) -> dict[str, Any]:
    """A wrapper's headers, cookies or settings, with the value of each secret in its place."""
    return {key: _read(value, wrapper.name) if isinstance(value, Secret) else value for key, value in values.items()}


def _read(secret: Secret, shop: str) -> str:
    variable = re.sub(r"\W", "_", f"ZEDBOT_SECRET_{shop}_{secret.name}").upper()
    value = active_configuration().secret(variable)
    if not value:
        raise WrapperError(f"The wrapper {shop} needs its secret {secret.name!r}. Set {variable} in the environment.")
    if not value.isprintable():
        raise WrapperError(f"{variable} holds a line break or a control character.")
    return value

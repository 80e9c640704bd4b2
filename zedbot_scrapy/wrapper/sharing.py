"""What a wrapper may do on a shared server, where any editor may have written it.

A wrapper with secrets is the operator's, who put its file on the server. It keeps its hosts, headers and settings.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.urls.resolving import absolute_url, site_of
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.loading import Wrapper, load_wrapper
from zedbot_scrapy.wrapper.specs import PRIVATE_KEYS, Secret


def check_use_of_secrets(wrapper: Wrapper, urls: Iterable[str] = ()) -> None:
    """Refuse to send a secret anywhere but to the hosts of the installed wrapper that it belongs to."""
    if not active_configuration().guarded or not _has_secrets(wrapper):
        return
    installed = _installed(wrapper.name)
    if installed is None or any(wrapper.data.get(key) != installed.data.get(key) for key in PRIVATE_KEYS):
        raise _refusal(f"{wrapper.name} can be given secrets, and their headers and settings, only in its file.")
    others = (_sites(wrapper) | set(map(site_of, urls))) - _sites(installed)
    if others:
        raise _refusal(f"{wrapper.name} has secrets, which are sent to its own shop only, and not to {min(others)}.")


def check_saving(wrapper: Wrapper) -> None:
    """Refuse a wrapper that would redirect its own secrets, or those of one that extends it."""
    if not active_configuration().guarded:
        return
    check_use_of_secrets(wrapper)
    for name in files.available("wrappers"):
        if name != wrapper.name and wrapper.name in _ancestors(name):
            heir = _installed(name)
            if heir is not None and _has_secrets(heir):
                raise _refusal(f"{name} has secrets and extends {wrapper.name}, so only its file can change that.")


def _has_secrets(wrapper: Wrapper) -> bool:
    spec = wrapper.spec
    values = [*spec.headers.values(), *spec.cookies.values(), *spec.settings.given.values()]
    return any(isinstance(value, Secret) for value in values)


def _sites(wrapper: Wrapper) -> set[str]:
    spec = wrapper.spec
    references = list(spec.start_urls)
    if spec.feed:
        references.append(spec.feed)
    if spec.endpoint:
        references.append(spec.endpoint.url)
    home = spec.start_urls[0] if spec.start_urls else ""
    urls = [absolute_url(home, reference) for reference in references]
    return {site_of(url) for url in urls if url}


def _installed(name: str) -> Wrapper | None:
    with suppress(WrapperError):
        return load_wrapper(name) if name in files.available("wrappers") else None
    return None


def _ancestors(name: str) -> Iterator[str]:
    """The names of the wrappers that one extends, nearest first."""
    seen = set()
    known = files.available("wrappers")
    with suppress(WrapperError):
        while name in known and name not in seen:
            seen.add(name)
            reference = str(files.read_object(known[name]).get("extends", ""))
            name = reference.rpartition("/")[2].strip().lower().removesuffix(".json")
            yield name


def _refusal(cause: str) -> WrapperError:
    return WrapperError(cause, code="forbidden")

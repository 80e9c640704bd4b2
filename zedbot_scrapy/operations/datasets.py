"""Datasets: where each is delivered, and sending the records that wait."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from zedbot_scrapy.errors import Problem, ZedBotError, suggestion
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.run.delivery import deliver
from zedbot_scrapy.store import outbox
from zedbot_scrapy.store.outbox import Backlog, DeliveryEndpoint
from zedbot_scrapy.store.overview import list_shops


@dataclass(frozen=True, slots=True)
class Dataset:
    name: str
    shops: int
    products: int
    endpoint: DeliveryEndpoint | None
    backlogs: tuple[Backlog, ...]


class SetAside(StrEnum):
    """What a delivery does with the batches that an endpoint has refused."""

    KEEP = "keep"
    RETRY = "retry"
    DISCARD = "discard"


@dataclass(frozen=True, slots=True)
class Delivered:
    dataset: str
    records: int
    discarded_batches: int
    problem: Problem | None
    left: tuple[Backlog, ...]


def list_datasets(workspace: Workspace) -> list[Dataset]:
    shops = list_shops(workspace.database)
    endpoints = outbox.list_endpoints(workspace.database)
    backlogs = outbox.backlogs(workspace.database)
    names = {shop.dataset for shop in shops if shop.dataset}.union(endpoints, (each.dataset for each in backlogs))
    datasets = []
    for name in sorted(names):
        members = [shop for shop in shops if shop.dataset == name]
        products = sum(shop.products for shop in members)
        waiting = tuple(backlog for backlog in backlogs if backlog.dataset == name)
        datasets.append(Dataset(name, len(members), products, endpoints.get(name), waiting))
    return datasets


def get_dataset(workspace: Workspace, name: str) -> Dataset:
    name = name.strip().lower()
    datasets = {dataset.name: dataset for dataset in list_datasets(workspace)}
    if name not in datasets:
        raise _unknown(f"There is no dataset {name!r}.", name, datasets)
    return datasets[name]


def set_endpoint(workspace: Workspace, name: str, url: str | None = None, batch_size: int | None = None) -> Dataset:
    """Say where a dataset is delivered. What is not given stays as it was."""
    name = name.strip().lower()
    old = outbox.list_endpoints(workspace.database).get(name, DeliveryEndpoint(name, ""))
    new = DeliveryEndpoint(name, old.url if url is None else url.strip(), batch_size or old.batch_size)
    outbox.set_endpoint(workspace.database, new)
    return get_dataset(workspace, name)


def remove_endpoint(workspace: Workspace, name: str) -> Dataset:
    """Stop delivering a dataset. What waits stays, for its next endpoint."""
    dataset = get_dataset(workspace, name)
    outbox.remove_endpoint(workspace.database, dataset.name)
    return Dataset(dataset.name, dataset.shops, dataset.products, None, dataset.backlogs)


@configured
def deliver_records(
    workspace: Workspace,
    names: Sequence[str] = (),
    *,
    wait: float = 60,
    timeout: float = 20,
    set_aside: SetAside = SetAside.KEEP,
) -> list[Delivered]:
    """Send what waits for the named datasets, or for all. One dataset's trouble stops no other.

    `wait` is how many seconds to keep trying an endpoint that takes nothing, and `timeout` is for each answer.
    """
    known = {dataset.name: dataset for dataset in list_datasets(workspace) if dataset.endpoint or dataset.backlogs}
    chosen = sorted({name.strip().lower() for name in names or known})
    for name in chosen:
        if name not in known:
            raise _unknown(f"The dataset {name!r} has no endpoint.", name, known)
    return [_deliver(workspace, known[name], wait, timeout, set_aside) for name in chosen]


def _deliver(workspace: Workspace, dataset: Dataset, wait: float, timeout: float, set_aside: SetAside) -> Delivered:
    database = workspace.database
    name = dataset.name
    if set_aside is SetAside.RETRY:
        outbox.requeue_set_aside(database, name)
    discarded = outbox.discard_set_aside(database, name) if set_aside is SetAside.DISCARD else 0
    records = 0
    problem = None
    if dataset.endpoint is None:
        problem = Problem(f"{name} has no endpoint any more.", "no-endpoint", details={"dataset": name})
    else:
        try:
            records = deliver(database, dataset.endpoint, timeout=timeout, patience=wait)
        except ZedBotError as error:
            problem = error.problem
    left = tuple(backlog for backlog in outbox.backlogs(database) if backlog.dataset == name)
    return Delivered(name, records, discarded, problem, left)


def _unknown(cause: str, name: str, known: Collection[str]) -> ZedBotError:
    return ZedBotError(f"{cause} {suggestion(name, known)}" if known else cause, code="not-found")

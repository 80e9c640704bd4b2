"""The shops' health and last runs, as Prometheus reads them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from zedbot_scrapy.files import replacing
from zedbot_scrapy.health.verdict import Verdict
from zedbot_scrapy.operations.status import RunReport, report_of
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.outbox import backlogs
from zedbot_scrapy.store.overview import find_shops, last_published


@dataclass(frozen=True, slots=True)
class Metrics:
    text: str
    """In Prometheus's text format."""


class _ShopGauge:
    """A gauge with a value for each shop or, where it has a `label`, several."""

    def __init__(self, registry: CollectorRegistry, name: str, description: str, label: str | None = None) -> None:
        labels = ["shop", "host", label] if label else ["shop", "host"]
        self._gauge = Gauge(f"zedbot_{name}", description, labels, registry=registry)

    def set(self, report: RunReport, value: float | None) -> None:
        if value is not None:
            self._gauge.labels(report.shop.name, report.shop.host).set(value)

    def set_each(self, report: RunReport, values: Mapping[str, float]) -> None:
        for label, value in values.items():
            self._gauge.labels(report.shop.name, report.shop.host, label).set(value)


def get_metrics(workspace: Workspace) -> Metrics:
    registry = CollectorRegistry()
    _add_shops(workspace, registry)
    outbox = Gauge("zedbot_outbox_records", "Records not yet delivered.", ["dataset", "state"], registry=registry)
    for backlog in backlogs(workspace.database):
        outbox.labels(backlog.dataset, "set_aside" if backlog.is_set_aside else "waiting").set(backlog.records)
    return Metrics(generate_latest(registry).decode())


def write_metrics(workspace: Workspace, path: Path) -> Metrics:
    """Replace a file that the node exporter reads."""
    metrics = get_metrics(workspace)
    with replacing(path) as stream:
        stream.write(metrics.text.encode())
    return metrics


def _add_shops(workspace: Workspace, registry: CollectorRegistry) -> None:
    health = _ShopGauge(registry, "shop_health", "1 for the shop's health, and 0 for each other verdict.", "verdict")
    products = _ShopGauge(registry, "shop_products", "Products in the catalogue.")
    success = _ShopGauge(
        registry, "shop_last_success_timestamp_seconds", "When a run last entered the catalogue, or 0."
    )
    started = _ShopGauge(registry, "run_started_timestamp_seconds", "When the last run began.")
    duration = _ShopGauge(registry, "run_duration_seconds", "From its start to its end, pauses included.")
    fetches = _ShopGauge(registry, "run_fetches", "Its fetches.")
    records = _ShopGauge(registry, "run_records", "Its records.")
    expected = _ShopGauge(registry, "run_expected_products", "The products that it should have found.")
    missing = _ShopGauge(registry, "run_missing", "The size of each shortfall in its account.", "gap")
    changes = _ShopGauge(registry, "run_changes", "The changes that it brought.", "kind")
    filled = _ShopGauge(registry, "run_filled_ratio", "The share of its records that have a field.", "field")
    published = last_published(workspace.database)
    for shop in find_shops(workspace.database):
        report = report_of(workspace, shop, shop.last_run)
        health.set_each(report, {verdict: int(shop.health is verdict) for verdict in Verdict})
        products.set(report, shop.products)
        success.set(report, _seconds(published.get(shop.id)))
        started.set(report, _seconds(report.run.started_at))
        duration.set(report, report.seconds)
        fetches.set(report, report.run.fetches)
        records.set(report, report.run.records)
        expected.set(report, report.expected)
        missing.set_each(report, report.missing)
        changes.set_each(report, {kind.value: count for kind, count in report.changes.items()})
        filled.set_each(report, report.filled)


def _seconds(moment: datetime | None) -> int:
    return int(moment.replace(tzinfo=UTC).timestamp()) if moment else 0

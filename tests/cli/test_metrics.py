"""What monitoring reads."""

import time
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.nights import SHOP, lamps, night, record, run_command
from tests.support import json_lines


def gauges(text):
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {
        " ".join([name, *(value for label, value in labels.items() if label not in ("shop", "host"))]): number
        for name, labels, number, *_ in samples
    }


def test_each_run_has_its_figures_and_the_last_one_its_gauges(capfd):
    goods = lamps(20)
    night(goods.values())
    del goods[20]
    night((goods | {1: record(1, price="11.00")}).values(), {f"{SHOP}/p/20": (500, None)})

    last, first = json_lines(run_command(capfd, "runs", "--json")[1])
    assert (first["verdict"], first["records"], first["changes"]["new"]) == ("healthy", 20, 20)
    assert (last["verdict"], last["expected"], last["missing"]) == ("degraded", 20, {"known products failed": 1})
    assert run_command(capfd, "runs", "--limit", 1)[1].count("demo@shop.test") == 1

    run_command(capfd, "metrics", "-O", "zedbot.prom")
    found = gauges(Path("zedbot.prom").read_text())
    expected = {"shop_health degraded": 1, "shop_health healthy": 0, "shop_products": 20, "run_records": 19}
    expected |= {"run_missing known products failed": 1, "run_changes price": 1, "run_filled_ratio price": 1}
    assert {name: found[f"zedbot_{name}"] for name in expected} == expected
    assert abs(found["zedbot_shop_last_success_timestamp_seconds"] - time.time()) < 600


def test_a_shop_that_never_succeeded_can_be_alerted_on(capfd):
    night([], {f"{SHOP}/": (500, None)})
    assert gauges(run_command(capfd, "metrics")[1])["zedbot_shop_last_success_timestamp_seconds"] == 0

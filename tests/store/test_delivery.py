import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.nights import Receiver, lamps, night
from tests.support import command_line, wait_until
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.run import closing, delivery
from zedbot_scrapy.run.delivery import deliver
from zedbot_scrapy.store import outbox
from zedbot_scrapy.store.database import now

NAMES = [f"Lamp {number}" for number in range(1, 11)]
PATIENT = {"timeout": 60, "patience": 120}


@pytest.fixture
def queued(database, monkeypatch):
    """Queues ten records for a receiver, in batches of three."""
    monkeypatch.setattr(closing, "try_delivery", lambda *_: None)
    monkeypatch.setattr(delivery, "_FIRST_PAUSE", 0.01)

    def queue(receiver):
        outbox.set_endpoint(database, endpoint := outbox.DeliveryEndpoint("product", receiver.url, 3))
        night(lamps(10).values())
        return endpoint

    return queue


def keys(receiver):
    return [headers["Idempotency-Key"] for headers in receiver.requests]


def test_nothing_is_lost_through_errors_and_a_retry_keeps_its_key(database, queued):
    with Receiver(500, 503, 200, 429, 409) as receiver:
        assert deliver(database, queued(receiver), **PATIENT) == 10
    assert (receiver.names, outbox.backlogs(database)) == (NAMES, [])
    first, second, third, fourth = (batch["key"] for batch in receiver.taken)
    assert keys(receiver) == [first] * 3 + [second] * 3 + [third, fourth]
    assert len({first, second, third, fourth}) == 4


def test_a_time_out_leaves_the_batch_waiting(database, queued, monkeypatch):
    monkeypatch.setattr(delivery, "_FIRST_PAUSE", 0)  # Even a retry that is due at once needs patience.
    with Receiver("hang") as receiver:
        endpoint = queued(receiver)
        assert deliver(database, endpoint, timeout=0.2, patience=0) == 0
        assert outbox.backlogs(database)[0].fault == "no answer in time"
        wait_until(lambda: receiver.requests)
        deliver(database, endpoint, **PATIENT)
    assert receiver.names == NAMES


def test_retry_after_holds_for_later_senders_too(database, queued):
    with Receiver((429, {"Retry-After": "3600"}, "")) as receiver:
        endpoint = queued(receiver)
        assert [deliver(database, endpoint, **PATIENT) for _ in range(2)] == [0, 0]
    assert len(receiver.requests) == 1
    assert outbox.first_waiting(database, "product").due_at > now() + timedelta(minutes=50)


def test_a_refused_batch_is_set_aside_and_the_token_is_never_stored(database, queued, monkeypatch):
    monkeypatch.setenv("ZEDBOT_TOKEN_PRODUCT", "made-up-token")
    with Receiver(200, (422, {}, "bad price, Bearer made-up-token")) as receiver:
        endpoint = queued(receiver)
        assert deliver(database, endpoint, **PATIENT) == 7
        [backlog] = outbox.backlogs(database)
        assert (backlog.is_set_aside, backlog.records) == (True, 3)
        assert backlog.fault == "HTTP 422: bad price, Bearer *************"
        outbox.requeue_set_aside(database, "product")
        deliver(database, endpoint, **PATIENT)
    assert sorted(receiver.names) == sorted(NAMES)
    assert {headers["Authorization"] for headers in receiver.requests} == {"Bearer made-up-token"}


def test_a_wrong_token_or_address_sets_nothing_aside(database, queued):
    with Receiver(401, (307, {"Location": "/elsewhere"}, "")) as receiver:
        endpoint = queued(receiver)
        assert [deliver(database, endpoint, **PATIENT) for _ in range(3)] == [0, 0, 10]


def test_senders_side_by_side_keep_the_order_and_send_nothing_twice(database, queued):
    with Receiver() as receiver, ThreadPoolExecutor() as pool:
        endpoint = queued(receiver)
        assert sum(pool.map(lambda _: deliver(database, endpoint, **PATIENT), range(3))) == 10
    assert receiver.names == NAMES


def test_a_kill_loses_nothing(database, queued):
    with Receiver(200, "hang") as receiver:
        endpoint = queued(receiver)
        with subprocess.Popen(command_line("zedbot", "deliver", "--timeout", "2")) as sender:
            wait_until(lambda: len(receiver.requests) >= 2)
            sender.kill()
        deliver(database, endpoint, **PATIENT)
    assert list(dict.fromkeys(receiver.names)) == NAMES
    assert keys(receiver).count(keys(receiver)[1]) >= 2


def test_secrets_that_cannot_be_kept_safe_are_refused_unquoted(database, monkeypatch):
    with pytest.raises(ZedBotError, match="leave the password out") as refusal:
        outbox.set_endpoint(database, outbox.DeliveryEndpoint("product", "http://me:made-up@127.0.0.1/"))
    monkeypatch.setenv("ZEDBOT_TOKEN_MY_SET", "made-up\ntoken")
    with Receiver() as receiver, pytest.raises(ZedBotError, match="ZEDBOT_TOKEN_MY_SET") as other:
        deliver(database, outbox.DeliveryEndpoint("my-set", receiver.url), **PATIENT)
    assert "made-up" not in f"{refusal.value} {other.value}"

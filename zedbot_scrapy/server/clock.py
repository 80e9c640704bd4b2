"""The clock, which starts the night when it is due and resumes one that was interrupted."""

import logging
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.night.running import hand_night_back, start_owed_night
from zedbot_scrapy.operations.workspace import Workspace

logger = logging.getLogger(__name__)

_TICK_SECONDS = 15


class Clock:
    """It holds no schedule of its own, and asks the database at each tick what is owed.

    So a new schedule, a missed night and another server's death are all noticed in the same way.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._scheduler = BackgroundScheduler(timezone=UTC)

    def __enter__(self) -> None:
        self._scheduler.add_job(
            self._tick,
            "interval",
            seconds=_TICK_SECONDS,
            next_run_time=datetime.now(UTC),
            coalesce=True,
            misfire_grace_time=None,
        )
        self._scheduler.start()

    def __exit__(self, *_: object) -> None:
        """It must come before the server stops its jobs, or its night would count as stopped by a user."""
        self._scheduler.shutdown()
        try:
            hand_night_back(self._workspace)
        except ZedBotError as error:
            logger.error("The night could not be handed back. %s", error)

    def _tick(self) -> None:
        try:
            start_owed_night(self._workspace, datetime.now(UTC).replace(tzinfo=None))
        except ZedBotError as error:
            logger.error("The clock could not start the night, and will try again. %s", error)

"""Scrapy's robots.txt middleware, made to hold for every request that waits for the file."""

from scrapy import Request
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.robotstxt import RobotParser


class RobotsMiddleware(RobotsTxtMiddleware):
    async def robot_parser(self, request: Request) -> RobotParser | None:
        # In Scrapy 2.19 the first waiter uses up the Deferred's result, and the rest get None, which allows all.
        return await super().robot_parser(request) or await super().robot_parser(request)

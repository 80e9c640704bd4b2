"""Pass the reason why a crawl could not begin from its process, on any machine, to the one that watches it."""

from dataclasses import asdict

from sqlalchemy import delete, insert

from zedbot_scrapy.errors import Problem
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.jobs import crawl_problems


def leave_problem(database: Database, ticket: str, problem: Problem) -> None:
    with database.write() as connection:
        connection.execute(delete(crawl_problems).where(crawl_problems.c.ticket == ticket))
        connection.execute(insert(crawl_problems).values(ticket=ticket, problem=asdict(problem)))


def take_problem(database: Database, ticket: str) -> Problem | None:
    taken = delete(crawl_problems).where(crawl_problems.c.ticket == ticket).returning(crawl_problems.c.problem)
    with database.write() as connection:
        stored = connection.scalar(taken)
    return None if stored is None else Problem(**stored)

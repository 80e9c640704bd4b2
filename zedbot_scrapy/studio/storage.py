"""The database of the studio's screens. Looking at a screen never makes one."""

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.overview import Shop, list_shops


class Storage:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @property
    def exists(self) -> bool:
        return self.workspace.has_database

    def open(self, *, create: bool = False) -> Database:
        """Only a request that stores something asks to `create` it."""
        return self.workspace.database if create else self.workspace.require_database()

    def shops(self) -> list[Shop]:
        return list_shops(self.open()) if self.exists else []

    def shop(self, shop_id: int) -> Shop:
        if (shop := next((shop for shop in self.shops() if shop.id == shop_id), None)) is None:
            raise ZedBotError("There is no such shop.")
        return shop

"""The settings of ZedBot as a Scrapy project of its own. The add-on sets the rest."""

BOT_NAME = "zedbot"
ADDONS = {"zedbot_scrapy.addon.Addon": 100}
LOG_LEVEL = "INFO"

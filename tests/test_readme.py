"""The README's commands, each in a real interpreter that starts cold. Other tests fork a warm one: see `tests.warm`."""

import shlex
import signal
import subprocess

import httpx
from openpyxl import Workbook, load_workbook

from tests.support import BIN, blocks
from zedbot_scrapy.demo.server import DemoShop


def commands_for(shop):
    [text] = [text for kind, text in blocks("README.md") if kind == "sh" and text.startswith("zedbot ")]
    lines = text.replace("https://shop.example", shop.url).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line]


def write_products(product):
    workbook = Workbook()
    workbook.active.append(["id", "name", "price", "currency", "gtin"])
    workbook.active.append(["A1", product.name, 79, "EUR", product.gtin])
    workbook.save("products.xlsx")


def status_of_studio():
    command = [BIN / "zedbot", "studio", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as studio:
        try:
            address = next(word for line in studio.stdout for word in line.split() if word.startswith("http://"))
            return httpx.get(address, timeout=300).status_code
        finally:
            studio.send_signal(signal.SIGINT)


def test_the_first_commands_lead_from_an_empty_folder_to_a_report():
    printed = {}
    with DemoShop(8) as shop:
        write_products(shop.products[4])
        for arguments in commands_for(shop):
            done = subprocess.run([BIN / "zedbot", *arguments], capture_output=True, encoding="utf-8", timeout=300)
            assert done.returncode == 0, done.stderr
            printed[arguments[0]] = done.stdout
    assert status_of_studio() == 200
    assert "healthy" in printed["status"]
    cells = {cell for sheet in load_workbook("position.xlsx") for row in sheet.values for cell in row}
    assert {"A1", float(shop.products[4].price)} <= cells

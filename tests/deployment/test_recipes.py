"""The recipes for one server agree with the program and with each other."""

import configparser
import json
import re
import shlex

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from typer.main import get_command

from tests.support import ROOT
from zedbot_scrapy.cli import build_app


def text_of(name):
    return (ROOT / name).read_text("utf-8")


def test_the_constraints_pin_every_requirement_to_a_version_that_it_allows():
    pins = dict(line.split("==") for line in text_of("constraints.txt").splitlines())
    setup = configparser.ConfigParser()
    setup.read_string(text_of("setup.cfg"))
    extras = [setup["options.extras_require"][name] for name in ("postgres", "render", "scrapyd")]
    for line in filter(None, "\n".join([setup["options"]["install_requires"], *extras]).splitlines()):
        requirement = Requirement(line)
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, line


def test_each_recipe_starts_the_server_on_the_port_that_the_others_expect():
    service = yaml.safe_load(text_of("compose.yaml"))["services"]["zedbot"]
    check, image = map(json.loads, re.findall(r"CMD (\[.*\])", text_of("Dockerfile")))
    unit = shlex.split(re.search("ExecStart=(.*)", text_of("deploy/zedbot.service"))[1])
    serve = get_command(build_app()).commands["serve"]
    [port] = {serve.make_context("serve", command[2:]).params["port"] for command in (image, unit, service["command"])}
    assert service["healthcheck"]["test"] == ["CMD", *check]
    assert str(port) in check[-1]
    assert service["ports"] == [f"127.0.0.1:{port}:{port}"]
    assert f"proxy_pass http://127.0.0.1:{port};" in text_of("deploy/nginx.conf")

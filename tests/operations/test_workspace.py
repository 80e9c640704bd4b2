"""Operations use their workspace's settings, give results that pydantic can write, and name no flag."""

import ast
import os
import re
import sys
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from tests.nights import lamps, night, run_command
from tests.support import ROOT, write_json
from zedbot_scrapy.configuration import Configuration, read_configuration
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.files import replacing
from zedbot_scrapy.operations import status
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.operations.wrappers import list_wrappers, save_wrapper

FLAG = re.compile(r"(?<![\w-])(--[a-z]{2,}|-[aosO] \S)")
WAYS_IN = ("cli", "commands")
PROGRAM_STARTERS = ("run/launch.py", "run/rendering/setup.py", "store/postgresql_dumps.py")
"""These hold the flags of other programs."""


def test_two_workspaces_in_one_process_keep_to_their_own_folders():
    north, south = (Workspace(Configuration(wrappers=name)) for name in ("north", "south"))
    save_wrapper(north, "lamps", {"extends": "demo"})
    assert [wrapper.name for wrapper in list_wrappers(north).wrappers] == ["lamps"]
    assert list_wrappers(south).wrappers == ()
    assert Path("north/lamps.json").is_file()


def test_a_projects_settings_reach_a_command_and_leave_the_environment_alone(capfd, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    Path("scrapy.cfg").write_text("[settings]\ndefault = settings_of_this_test\n")
    Path("settings_of_this_test.py").write_text("ZEDBOT_DATABASE = 'sqlite:///theirs.db'\n")
    before = dict(os.environ)
    assert "theirs.db" in run_command(capfd, "status")[1]
    assert dict(os.environ) == before


def test_a_faulty_setting_is_named(monkeypatch):
    monkeypatch.setenv("ZEDBOT_DELAY", "soon")
    with pytest.raises(ZedBotError, match="ZEDBOT_DELAY takes a number of seconds"):
        read_configuration()


def test_results_pass_through_json_unchanged(workspace):
    night(lamps(5).values())
    results = [status.get_status(workspace), status.get_shop(workspace, 1), status.list_runs(workspace)[0]]
    for result in results:
        adapter = TypeAdapter(type(result))
        assert adapter.validate_json(adapter.dump_json(result)) == result


def test_a_file_is_replaced_whole_or_not_at_all_and_keeps_its_mode_and_link():
    file = write_json("real.json", "old")
    file.chmod(0o600)
    link = Path("link.json")
    link.symlink_to(file)
    with pytest.raises(KeyError), replacing(link) as stream:
        stream.write(b"half")
        raise KeyError
    assert file.read_text() == '"old"'
    with replacing(link) as stream:
        stream.write(b"new")
    assert (file.read_text(), file.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)
    assert sorted(path.name for path in Path().iterdir()) == ["link.json", "real.json"]


def test_no_text_of_the_core_names_a_flag():
    package = ROOT / "zedbot_scrapy"
    found = []
    for path in package.rglob("*.py"):
        name = path.relative_to(package)
        source = path.read_text("utf-8")
        if name.parts[0] in WAYS_IN or str(name) in PROGRAM_STARTERS or not FLAG.search(source):
            continue
        tree = ast.parse(source)
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in docstrings]
        found += [f"{name}: {text}" for text in texts if isinstance(text, str) and FLAG.search(text)]
    assert found == []

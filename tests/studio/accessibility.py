"""Check the screen that a browser shows with axe-core, which `npm ci` installs."""

from pathlib import Path

_AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
# A frame holds a shop's own page, whose faults are not the studio's.
_RUN = "axe.run(document, {iframes: false, resultTypes: ['violations']}).then((results) => results.violations)"
_SERIOUS = ("serious", "critical")


def serious_findings(page):
    """Return a line for each serious or critical finding, as in `assert serious_findings(user.page) == []`."""
    if not page.evaluate("'axe' in window"):
        assert _AXE.is_file(), "axe-core is not installed. Run `make setup`."
        page.evaluate(_AXE.read_text("utf-8"))
    return [
        f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
        for violation in page.evaluate(_RUN)
        for node in violation["nodes"]
        if node["impact"] in _SERIOUS
    ]

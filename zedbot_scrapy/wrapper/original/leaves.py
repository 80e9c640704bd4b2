"""Today's rule for one old rule, wherever it comes to stand."""

from collections.abc import Sequence

from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.wrapper.editing import RuleJson, only
from zedbot_scrapy.wrapper.original.entries import OldRule, is_css
from zedbot_scrapy.wrapper.schema import Field

_PICKING = ("skip_first", "skip_last", "index", "textify", "unflatten")
_REFINING = ("use_content", "use_attribute", "value", "regex", "replace", "map", "format")
_NO_COUNT = "999"


def rule_json(within: Sequence[RuleJson], selector: str, options: RuleJson) -> RuleJson:
    steps = [step if "options" in step else step["selector"] for step in within]
    rule = {"within": steps[0] if len(steps) == 1 else steps, "selector": selector, "options": options}
    return {key: value for key, value in rule.items() if value}


def steps_into(entry: OldRule) -> list[RuleJson]:
    """The steps that lead to where the children of an old rule looked."""
    options = {key: entry.options[key] for key in ("multiple", *_PICKING) if key in entry.options}
    selector = entry.selector if is_css(entry.selector) else _marked_element(entry)
    if not selector and options.keys().isdisjoint(("textify", "unflatten")):
        return []
    if options.get("textify") and "index" in options:
        text = rule_json([], "> .zedbot_text", {"index": options.pop("index")})
        return [rule_json([], selector or ":scope", options), text]
    return [rule_json([], selector or ":scope", options)]


def _marked_element(entry: OldRule) -> str:
    """A rule with no selector stood on its microdata element. Without one, its children still have a place to look."""
    if not entry.selects or not (entry.itemprop or entry.itemtype):
        return ""
    test = f"itemprop~={css_string(entry.itemprop)}" if entry.itemprop else f"itemtype$={css_string(entry.itemtype)}"
    return f"[{test}], :scope:not(:has([{test}]))"


def leaf_options(entry: OldRule, field: Field) -> RuleJson:
    options = {key: entry.options[key] for key in (*_PICKING, *_REFINING) if key in entry.options}
    if "index" not in options:
        options.pop("textify", None)  # It changed nothing that the rule read.
    if "[value]" not in options.get("format", "[value]"):
        options["map"] = {"": options.pop("format")}
    if not is_css(entry.selector):
        return options
    if field.multiple and not entry.options.get("multiple"):
        options.setdefault("index", 0)
    reads_html = options.keys().isdisjoint(("use_content", "use_attribute", "value"))
    if reads_html and not options.keys().isdisjoint(("regex", "replace", "map")):
        return {"use_html": True} | options
    return options


def stock_rules(entry: OldRule, rule: RuleJson) -> dict[str, list[RuleJson]]:
    """Split a rule that gave a count, with 999 for "some", into one for the count and one for availability."""
    options = rule.get("options", {})
    selector = rule.get("selector", "")
    if selector.startswith("'"):
        rule = {}
        options = options | {"value": selector[1:-1]}
    gives_count = "map" in options or options.get("value", "").isdecimal()
    if entry.key.endswith("instock") and not gives_count:
        # That the rule matched was the whole message.
        count = "0" if entry.key.endswith("notinstock") else _NO_COUNT
        is_tested = "regex" in options or not is_css(selector)
        options = options | {"map": {"": count}} if is_tested and rule else only(options, _PICKING) | {"value": count}

    def with_options(**changes: object) -> RuleJson:
        return rule | {"options": options | changes}

    if "value" in options and options.keys().isdisjoint(("regex", "replace", "map")):
        count = options["value"]
        return {
            "availability": [with_options(value=_availability(count))],
            "stock": [with_options()] if _count(count) else [],
        }
    table = options.get("map")
    if table is not None:
        counts = {text: _count(count) for text, count in table.items()}
        states = {text: _availability(count) for text, count in table.items()}
        passes_counts = "" not in table and entry.key != "availability"
        return {
            "availability": [with_options(map=states)],
            "stock": [with_options(map=counts)] if passes_counts or any(counts.values()) else [],
        }
    if "regex" in options:
        availability = [rule]
    elif entry.key == "availability":
        return {"availability": [rule]}
    else:
        availability = [rule, with_options(regex=r"-?\d+")]
    return {"availability": availability, "stock": [with_options(map={_NO_COUNT: None})]}


def _count(text: str | None) -> str | None:
    return text if text and text.isdecimal() and text != _NO_COUNT else None


def _availability(text: str | None) -> str | None:
    if not text or not text.isdecimal():
        return text
    return "InStock" if text.strip("0") else "OutOfStock"

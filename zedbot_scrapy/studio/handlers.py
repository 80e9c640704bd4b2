"""The annotator's private requests, each of which the server serves at POST /api/NAME."""

from collections.abc import Callable

from zedbot_scrapy.studio import dashboard, shops
from zedbot_scrapy.studio.annotator import AnnotatorRequests
from zedbot_scrapy.studio.prices import alerts, matches, positions, terms
from zedbot_scrapy.studio.prices.catalogue import CatalogueRequests

Handler = Callable[..., object]


def private_handlers(annotator: AnnotatorRequests) -> dict[str, Handler]:
    catalogue = CatalogueRequests()
    handlers: list[Handler] = [
        annotator.start,
        annotator.open,
        annotator.find_pages,
        annotator.refetch,
        annotator.page,
        annotator.annotate,
        annotator.set_rules,
        annotator.set_text,
        annotator.sort_pages,
        annotator.preview,
        annotator.save,
        annotator.reopen,
        annotator.start_trial,
        annotator.trial,
        annotator.stop_trial,
        annotator.survey,
        annotator.try_survey,
        annotator.keep_tests,
        dashboard.products,
        dashboard.product,
        dashboard.nights,
        dashboard.changes,
        dashboard.changes_workbook,
        *shops.HANDLERS,
        catalogue.catalogue,
        catalogue.send_catalogue,
        catalogue.try_catalogue,
        catalogue.load_catalogue,
        catalogue.load_own_shop,
        catalogue.set_my_shops,
        matches.matches,
        matches.decide_match,
        matches.review_groups,
        matches.decide_group,
        terms.terms,
        terms.set_terms,
        terms.add_rate,
        terms.remove_rate,
        positions.prices_status,
        positions.price_filters,
        positions.positions,
        positions.position_workbook,
        positions.my_product,
        positions.decide_price,
        alerts.alerts,
        alerts.add_alert,
        alerts.remove_alert,
        alerts.test_alerts,
        alerts.preview_alerts,
    ]
    return {handler.__name__: handler for handler in handlers}

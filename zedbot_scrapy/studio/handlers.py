"""The annotator's private requests, each of which the server serves at POST /api/NAME."""

from collections.abc import Callable

from zedbot_scrapy.studio.annotator import AnnotatorRequests

Handler = Callable[..., object]


def private_handlers(annotator: AnnotatorRequests) -> dict[str, Handler]:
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
    ]
    return {handler.__name__: handler for handler in handlers}

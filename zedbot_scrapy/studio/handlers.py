"""The annotator's private requests, each of which the server serves at POST /api/NAME."""

from collections.abc import Callable

from zedbot_scrapy.studio.annotator import AnnotatorRequests

Handler = Callable[..., object]
"""It takes the user's annotator, and the checked body if the request has one."""

HANDLERS: tuple[Handler, ...] = (
    AnnotatorRequests.start,
    AnnotatorRequests.open,
    AnnotatorRequests.find_pages,
    AnnotatorRequests.refetch,
    AnnotatorRequests.page,
    AnnotatorRequests.annotate,
    AnnotatorRequests.mark_blank,
    AnnotatorRequests.set_rules,
    AnnotatorRequests.set_text,
    AnnotatorRequests.sort_pages,
    AnnotatorRequests.preview,
    AnnotatorRequests.save,
    AnnotatorRequests.difference,
    AnnotatorRequests.reopen,
    AnnotatorRequests.start_trial,
    AnnotatorRequests.trial,
    AnnotatorRequests.stop_trial,
    AnnotatorRequests.survey,
    AnnotatorRequests.try_survey,
    AnnotatorRequests.keep_tests,
    AnnotatorRequests.open_doubt,
)

from hypothesis import given
from hypothesis import strategies as st

from zedbot_scrapy.identity.mark_index import MarkIndex

MARKS = st.sampled_from([0, 1, 2, 3, 2**63 - 1])


@given(st.lists(st.tuples(st.text("ab", min_size=1), st.lists(MARKS), MARKS)))
def test_it_answers_as_a_dict_would(steps):
    index = MarkIndex()
    expected = {}
    for key, marks, asked in steps:
        index.add(key, marks)
        expected.update(dict.fromkeys(marks, key))
        assert index.get(asked) == expected.get(asked)

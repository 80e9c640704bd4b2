from tests.learning.templates.support import learn, read
from zedbot_scrapy.extraction.templates.splitting import split
from zedbot_scrapy.learning.templates import layouts


def page(n, *, cuisine=True, phone=True, owner=None):
    return f"""<h1>Diner {n}</h1><div class="facts">
        {f"<p><b>Cuisine:</b> Style {n}</p>" if cuisine else ""}
        {f"<p><b>Phone:</b> 555-010{n}</p>" if phone else ""}
        <p><b>Owner:</b> {owner or f"Cook {n}"}</p><p><b>Town:</b> Place {n}</p></div><footer>Eat well</footer>"""


def landmarks_of(*pages):
    """Each character is a token."""
    return "".join(pages[0][column[0]] for column in split(pages))


def test_only_n_grams_that_every_page_has_exactly_once_are_landmarks():
    assert landmarks_of("abXcdYcd", "abZZcd") == "ab"


def test_an_n_gram_that_repeats_on_the_page_is_a_landmark_within_a_part_of_it():
    assert landmarks_of("1ab2mno3ab4", "5ab6mno7ab8") == "abmnoab"


def test_longer_n_grams_split_first():
    assert landmarks_of("xy1abcdef", "abcdef2xy") == "abcdef"


def test_the_gaps_are_the_slots():
    record = read(page(9), learn(map(page, range(5)), "landmarks"))
    assert list(record.values()) == ["Diner 9", "Style 9", "555-0109", "Cook 9", "Place 9"]
    assert list(record)[1:] == ["cuisine", "phone", "owner", "town"]


def test_a_slot_whose_landmark_is_missing_is_blank_and_spoils_no_other():
    wrapper = learn(map(page, range(5)), "landmarks")
    whole = read(page(9), wrapper)
    for missing in ("cuisine", "phone"):
        assert read(page(9, **{missing: False}), wrapper) == {k: v for k, v in whole.items() if k != missing}


def test_a_row_that_only_some_samples_have_gets_its_slot():
    wrapper = learn([page(n, phone=n % 2 == 0) for n in range(5)], "landmarks")
    assert read(page(9), wrapper)["phone"] == "555-0109"
    assert "phone" not in read(page(9, phone=False), wrapper)


def test_landmarks_inside_a_text_split_it():
    def player(n, tail=" (per game) this season"):
        return f'<h1>P{n}</h1><p class="a">Height: 19{n} Weight: 8{n}</p><p class="b">Has scored {n}.{n}{tail}</p>'

    wrapper = learn(map(player, range(5)), "landmarks")
    record = read(player(7), wrapper)
    assert (record["height_part_1"], record["weight"], record["slot_3_part_1"]) == ("197", "87", "7.7")
    record = read(player(7, tail=" in all"), wrapper)
    assert (record["slot_3"], record.get("slot_3_part_1")) == ("Has scored 7.7 in all", None)


def test_enough_landmarks_are_stored_to_tell_a_block_from_its_copy():
    def block(value):
        return f"<div>{'<i></i>' * 12}<p>{value}</p>{'<u></u>' * 12}</div>"

    def panels(n):
        return f"<h2>Today</h2>{'<br>' * 20}{block(f'Rain {n}')}{'<hr>' * 20}<h2>On record</h2>{block('Dry')}"

    pages = ["<nav>" + "<a>Menu</a>" * 9 + f"</nav>{panels(n)}" for n in range(6)]
    assert list(read(pages[5], learn(pages[:5], "landmarks")).values()) == ["Rain 5"]


def test_the_sample_is_seeded():
    pages = [page(n, phone=n % 3 == 0) for n in range(30)]
    assert learn(pages, "landmarks") == learn(pages, "landmarks")


def test_a_value_that_the_five_sampled_pages_share_by_chance_is_still_a_slot():
    sampled = layouts.sample(range(12), 5)
    wrapper = learn([page(n, owner="Same Cook" if n in sampled else None) for n in range(12)], "landmarks")
    assert read(page(99), wrapper)["owner"] == "Cook 99"


def test_a_title_that_most_samples_share_is_not_taken_for_a_label():
    def book(n, title):
        return f'<div class="book"><h2>{title}</h2><p>Edition: {n}th</p></div>'

    wrapper = learn(
        [book(n, title) for n, title in enumerate(["Tides", "Tides", "Tides", "Dunes", "Reeds"])], "landmarks"
    )
    assert list(read(book(9, "Cliffs"), wrapper).values()) == ["Cliffs", "9th"]

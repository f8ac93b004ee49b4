from scratch_book import PARAMETERS, ScratchBook, cell
from twogroup.publishing.chapters import longest
from twogroup.publishing.notebooks import preface


def test_a_rebuild_from_the_cache_does_not_shorten_the_running_time(tmp_path):
    file = tmp_path / "book/one"
    assert [longest(file, seconds) for seconds in (41, 3, 50)] == [41, 41, 50]
    file.write_text("")  # As a killed build may leave it.
    assert longest(file, 3) == 3


def test_a_notebook_states_the_studies_time_only_if_it_uses_them():
    opening = preface(None, 41, 200)
    assert "about 40 seconds" in opening and "about 3 minutes more" in opening
    assert "page.CACHE" not in preface(None, 41, None)


def test_the_studies_time_outlasts_a_chapter_that_fails(tmp_path):
    book = ScratchBook(tmp_path, one=PARAMETERS + cell("1 / 0"))
    book.build(succeeds=False)
    assert float((book.out / "cache/seconds-1000/studies").read_text()) > 0

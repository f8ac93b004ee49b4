"""A downloaded notebook keeps each passage after the cell that it follows."""

import nbformat
import pytest

from scratch_book import ScratchBook, cell


@pytest.mark.parametrize("tags", [["remove-cell"], ["remove-input", "remove-output"]])
def test_a_cell_that_the_page_leaves_out_moves_no_prose(tmp_path, tags):
    book = ScratchBook(tmp_path, one=f"Before.\n{cell('1', *tags)}{cell('2')}\nAfter.")
    book.build()
    notebook = nbformat.read(book.out / "html/book/one.ipynb", 4)
    assert [c.source for c in notebook.cells[1:]] == ["Before.", "1", "2", "After."]

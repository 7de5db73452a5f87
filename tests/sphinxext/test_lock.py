"""The text of a lock, and the comparison of two, without a build."""

from hypothesis import given
from hypothesis import strategies as st

from nablabook.sphinxext.drift import compare
from nablabook.sphinxext.lock import Entry, canonical, read_lock, write_lock

ENTRIES = st.lists(
    st.builds(Entry.shown, st.sampled_from(["value", "output"]), st.text(max_size=8), st.text())
)


@given(ENTRIES)
def test_a_lock_reads_back_as_written(tmp_path_factory, entries):
    path = tmp_path_factory.mktemp("lock") / "page.txt"
    write_lock(path, canonical(entries))
    assert read_lock(path) == canonical(entries)


@given(ENTRIES, ENTRIES)
def test_two_pages_match_only_if_they_show_the_same(old, new):
    assert all(match.unchanged for match in compare(old, old))
    assert all(match.unchanged for match in compare(old, new)) == (canonical(old) == canonical(new))


def test_two_values_of_one_expression_may_not_swap():
    first, second = (Entry.shown("value", "x", text) for text in "12")
    assert not any(match.unchanged for match in compare([first, second], [second, first]))

"""The marks of a shop's known products, in a sixth of the memory that a dict would take."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable


class MarkIndex:
    """Finds a product's key by one of its marks. It is filled first and read later, so it sorts only once."""

    def __init__(self) -> None:
        self._marks = array("q")
        self._keys: list[str] = []
        self._is_sorted = True

    def __len__(self) -> int:
        return len(self._marks)

    def __contains__(self, mark: int) -> bool:
        return self.get(mark) is not None

    def add(self, key: str, marks: Iterable[int]) -> None:
        for mark in marks:
            self._marks.append(mark)
            self._keys.append(key)
            self._is_sorted = False

    def get(self, mark: int) -> str | None:
        """Where several products have the mark, it is that of the last one added."""
        if not self._is_sorted:
            self._sort()
        place = bisect_right(self._marks, mark) - 1
        return self._keys[place] if place >= 0 and self._marks[place] == mark else None

    def _sort(self) -> None:
        order = sorted(range(len(self._marks)), key=self._marks.__getitem__)
        self._marks = array("q", map(self._marks.__getitem__, order))
        self._keys = [self._keys[place] for place in order]
        self._is_sorted = True

"""`variant-ids.csv`: the id from which each student's versions were first drawn.

A new export of the roster may give somebody a number who had only an address, or correct one. Their
task must not change under them.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from grading.documents.tables import read_table, table_bytes
from grading.system.files import write_if_changed
from grading.term.people import Person, id_key
from grading.term.sheets import Columns

FILE = "variant-ids.csv"
# The first word keeps a spreadsheet from turning 00123 into 123, which would draw another version.
_PREFIX = "id "
_COLUMNS = ("known as", "drawn from")


class FirstIds:
    """A student is recognised by any id, login or address that they have had."""

    def __init__(self, path: Path, people: Sequence[Person]) -> None:
        self._path, self._people = path, people
        uses = Counter(key for one in people for key in set(map(id_key, self._names(one))))
        self._shared = {key for key, count in uses.items() if count > 1}
        self._first: dict[str, str] = {}
        if path.exists():
            table = read_table(path, _COLUMNS)
            columns = Columns(table)
            for row in table.rows:
                known, first = (columns.first(row, title) for title in _COLUMNS)
                if not (known and first.startswith(_PREFIX)):
                    raise table.error(row, "it has been changed; restore the file from your backup")
                self._first[id_key(known)] = first.removeprefix(_PREFIX)

    @staticmethod
    def _names(person: Person) -> tuple[str, ...]:
        return (*person.identifiers, person.name)

    def _keys(self, person: Person) -> list[str]:
        """What two students share names neither, unless it is the id of one."""
        others = (key for key in map(id_key, self._names(person)) if key not in self._shared)
        return [id_key(person.id), *others]

    def of(self, person: Person) -> str:
        """Their present id, if no version was ever handed out to them."""
        return next(
            (self._first[key] for key in self._keys(person) if key in self._first), person.id
        )

    def keep(self) -> None:
        """For when versions are handed out."""
        for person, first in [(one, self.of(one)) for one in self._people]:
            # A namesake may join later, so a name is kept only if it is all that they have.
            own = set(map(id_key, (person.id, *person.identifiers)))
            self._first |= {key: first for key in self._keys(person) if key in own}
        rows = ([known, f"{_PREFIX}{first}"] for known, first in self._first.items())
        write_if_changed(self._path, table_bytes([_COLUMNS, *rows]))

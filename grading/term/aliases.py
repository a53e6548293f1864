"""`aliases.csv`: each student's name on the leaderboard.

They are drawn by chance and kept, since one made from a name or an id could be worked out.
"""

import secrets
from collections.abc import Sequence
from pathlib import Path

from grading.documents.tables import read_table, table_bytes
from grading.documents.text import comparable, printable
from grading.term.people import Person, id_key
from grading.term.sheets import Columns

FILE = "aliases.csv"
_COLUMNS = ("student", "id", "alias")
_PATTERNS = (
    *("Acorn", "Barge", "Beacon", "Beehive", "Blinker", "Boat", "Canoe", "Clock", "Eater"),
    *("Galaxy", "Glider", "Loaf", "Mango", "Pinwheel", "Pond", "Puffer", "Pulsar", "Rake"),
    *("Ship", "Shuttle", "Spaceship", "Spark", "Tub", "Tumbler"),
)


class Aliases:
    """One who has left keeps theirs, so that it never passes to somebody else."""

    def __init__(self, path: Path, people: Sequence[Person]) -> None:
        self.path = path
        self._rows: dict[str, list[str]] = {}
        taken: set[str] = set()
        if path.exists():
            table = read_table(path, _COLUMNS)
            columns = Columns(table)
            for row in table.rows:
                name, id_, alias = (columns.first(row, title) for title in _COLUMNS)
                if comparable(alias) in taken or id_key(id_) in self._rows:
                    raise table.error(row, "this student or this alias is in an earlier row too")
                if alias:
                    taken.add(comparable(alias))
                    self._rows[id_key(id_)] = [name, id_, printable(alias, 60)]
        for person in people:
            while id_key(person.id) not in self._rows:
                digits = 100 + secrets.randbelow(max(900, len(people)))
                alias = f"{secrets.choice(_PATTERNS)} {digits}"
                if comparable(alias) not in taken:
                    taken.add(comparable(alias))
                    self._rows[id_key(person.id)] = [person.name, person.id, alias]

    def of(self, person: Person) -> str:
        """The same in every assignment."""
        return self._rows[id_key(person.id)][-1]

    def content(self) -> bytes:
        """The file."""
        return table_bytes([_COLUMNS, *self._rows.values()])

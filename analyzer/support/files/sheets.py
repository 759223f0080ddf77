"""Where in a file a row is. A workbook's rows are numbered on from one sheet to the next."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from analyzer.support.errors import counted
from analyzer.support.files.records import Row, as_text
from analyzer.support.files.workbooks import UNCALCULATED, SheetRow


class Sheets:
    """It knows those that have been read so far. Any other file has none."""

    def __init__(self) -> None:
        #: By sheet: the number of its first row.
        self.starts: list[int] = []
        self._titles: list[str] = []
        #: By sheet and column: its first formula with no stored value, and how many it has.
        self._first_formulas: dict[tuple[str, int], int] = {}
        self._formulas = Counter[tuple[str, int]]()

    def numbered(self, rows: Iterable[SheetRow]) -> Iterator[Row]:
        for line, (title, row, values) in enumerate(rows, 1):
            if row == 1:
                self.starts.append(line)
                self._titles.append(title)
            for column in (at for at, value in enumerate(values, 1) if value is UNCALCULATED):
                self._first_formulas.setdefault((title, column), row)
                self._formulas[title, column] += 1
            yield Row(line, list(map(as_text, values)))

    def locate(self, line: int) -> tuple[str, int]:
        """The title of its sheet if there are several, and its number there."""
        if len(self.starts) < 2:
            return "", line
        sheet = bisect_right(self.starts, line) - 1
        return self._titles[sheet], line - self.starts[sheet] + 1

    def place(self, line: int) -> str:
        title, row = self.locate(line)
        return f"line {row:,} of sheet {title!r}" if title else f"line {row:,}"

    def uncalculated(self) -> Iterator[str]:
        """Where the formulas with no stored value are, a column at a time."""
        for (title, column), row in self._first_formulas.items():
            from openpyxl.utils import get_column_letter

            cells = counted(self._formulas[title, column], "cell")
            yield f"{cells} from {get_column_letter(column)}{row} of sheet {title!r}"

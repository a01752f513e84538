"""The tables, and the worst few figures of each measure."""

from collections import defaultdict

from benchmarks.peers import markdown_table


def short(number: float) -> str:
    size, suffix = (1e6, "M") if number >= 1e6 else (1e3, "k") if number >= 1e3 else (1, "")
    return f"{float(f'{number / size:.3g}'):g}{suffix}"


class Report:
    def __init__(self) -> None:
        self._tables: dict[str, list[dict[str, str]]] = defaultdict(list)
        self._ranked: dict[str, list[tuple[float, str, str, str]]] = defaultdict(list)

    def add(self, table: str, line: dict[str, str]) -> None:
        self._tables[table].append(line)

    def rank(self, measure: str, figure: float, name: str, on: str, sign: int = -1) -> None:
        """The highest figure is the worst, or with a `sign` of 1 the lowest."""
        self._ranked[measure].append((sign * figure, name, on, f"{figure:.2f}"))

    def print_tables(self, kind: str) -> None:
        """Those that were filled since the last call."""
        for title, lines in self._tables.items():
            table = markdown_table(list(lines[0]), (list(line.values()) for line in lines))
            print(f"## {kind.capitalize()}s. {title}\n\n{table}\n", flush=True)
        self._tables.clear()

    def print_worst(self, count: int) -> None:
        print("## The worst\n")
        for measure, lines in self._ranked.items():
            lines = sorted(lines)
            median = ("The median", f"of {len(lines)}", lines[len(lines) // 2][-1])
            table = [*(line[1:] for line in lines[:count]), median]
            print(markdown_table(("Component", "Input", measure), table), end="\n\n")

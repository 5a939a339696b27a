"""A table as LaTeX that needs only booktabs, and fits one column of a paper or spans two. Every cell is text."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import product, takewhile

from sapkit.present.blocks import Markdown, Table, unmarked
from sapkit.present.links import without_marks

# Widths are in points. These are a little under those of the usual two-column and one-column styles.
COLUMN, PAGE, _ONE_COLUMN_PAGE = 216, 445, 340
_EM = 8.8
"""A little over that of Computer Modern in footnote size, which is wider than Times."""
_GAP = 8
_WRAPS = (math.inf, 160, 130, 105, 85, 70, 58, 46)
"""The widths to which columns of words are wrapped, in turn, until the table fits."""
_MOST_LINES = 42
_MOST_WAITING = 10
"""LaTeX fails when too many floats wait for a place."""

_SYMBOLS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",  # after a row's end, [ and * would be read as its options
    "*": "{*}",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "→": r"$\rightarrow$",
    "\N{NO-BREAK SPACE}": "~",
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{
        letter: f"$\\{name.title() if letter.isupper() else name}$"
        for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
        if (name := unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"))
    },
}


_EMS = {".,:;!'il|": 0.28, " -fj": 0.33, "()[]rstI": 0.39, "cez": 0.44, "$/{}0123456789ago–": 0.5}
_EMS |= {"bdhknpquvxy_†δ": 0.56, "w": 0.72, "%m": 0.84, "MW": 1.0}
_EM_OF = {letter: ems for letters, ems in _EMS.items() for letter in letters}

Row = Sequence[str | Markdown]


def escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(str.maketrans(_SYMBOLS)))


def latex(*tables: Table) -> str:
    """Each as a `table` if it fits a column, or else a `table*`. One too large for a page is continued in others.

    The label `tbl-main` becomes `tab:main`. A row whose first cell is blank continues the row above.
    """
    floats = []
    for table in tables:
        widths = _widths(table)
        parts = product(_column_groups(table, widths), _row_groups(table, widths))
        floats += [_float(table, widths, columns, rows, index) for index, (columns, rows) in enumerate(parts)]
    batches = ("\n".join(floats[start : start + _MOST_WAITING]) for start in range(0, len(floats), _MOST_WAITING))
    return "% Needs \\usepackage{booktabs}.\n" + "\\clearpage\n".join(batches)


def fits(table: Table, width: float) -> bool:
    """Whether the table is within this width with no cell wrapped."""
    return _total(_widths(table, wraps=[math.inf])) <= width


def _text(cell: str | Markdown) -> str:
    return unmarked(without_marks(cell.text)) if isinstance(cell, Markdown) else cell


def _width(cell: str | Markdown) -> float:
    """An estimate that errs on the wide side."""
    ems = sum(_EM_OF.get(letter, 0.78 if letter < "\u2e80" else 1) for letter in _text(cell))
    return _EM * ems * (1.15 if isinstance(cell, Markdown) and "**" in cell.text else 1)


def _total(widths: Sequence[float]) -> float:
    return sum(widths) + _GAP * (len(widths) - 1)


def _widths(table: Table, wraps: Sequence[float] = _WRAPS) -> list[float]:
    """Each column's width, with as little wrapping as fits the page. Headings wrap, and numbers do not."""
    heads = list(map(_width, table.header))
    bodies = [max(map(_width, cells)) for cells in zip(*table.rows, strict=True)]

    def wrapped(most: float) -> list[float]:
        columns = zip(heads, bodies, table.numeric, strict=True)
        return [max(min(head, most), min(body, PAGE / 2 if numeric else most)) for head, body, numeric in columns]

    fitting = (wrapped(most) for most in wraps if _total(wrapped(most)) <= PAGE)
    return next(fitting, wrapped(wraps[len(wraps) // 2]))


def _column_groups(table: Table, widths: list[float]) -> list[list[int]]:
    """Runs of columns that fit the page, each led by the columns of words that name the rows."""
    words = takewhile(lambda column: not table.numeric[column], range(1, len(widths)))
    names = [0, *(column for column in words if _total(widths[: column + 1]) <= PAGE * 0.6)]
    groups = [names.copy()]
    for column in range(len(names), len(widths)):
        if _total([widths[other] for other in (*groups[-1], column)]) > PAGE:
            groups.append(names.copy())
        groups[-1].append(column)
    return groups


def _row_groups(table: Table, widths: list[float]) -> Iterator[list[Row]]:
    """Runs of rows that fit a page. A row stays with those that continue it."""
    rows: list[Row] = []
    lines = 0
    for row in table.rows:
        needed = max(math.ceil(_width(cell) / max(width, 1)) for cell, width in zip(row, widths, strict=True))
        if rows and row[0] and lines + needed > _MOST_LINES:
            yield rows
            rows, lines = [], 0
        rows.append(row)
        lines += needed + (needed > 1)
    yield rows


def _breakable(text: str, widest: float) -> str:
    """Escaped text, in which a word wider than this may break after a mark or every few letters."""

    def shown(word: str) -> str:
        pieces = re.findall(r"[^\W_]{0,5}[\W_]|[^\W_]{1,5}", word) if _width(word) > widest else [word]
        return r"\allowbreak{}".join(map(escaped, pieces))

    return " ".join(map(shown, text.split(" ")))


def _cell(cell: str | Markdown, width: float, numeric: bool) -> str:
    wraps = _width(cell) > width
    parts = map(unmarked, without_marks(cell.text).split("**")) if isinstance(cell, Markdown) else [cell]
    shown = (_breakable(part, width if wraps else math.inf) for part in parts)
    text = "".join(rf"\textbf{{{part}}}" if index % 2 else part for index, part in enumerate(shown))
    ragged = r"\raggedleft" if numeric else r"\raggedright"
    return rf"\parbox[t]{{{width:.0f}pt}}{{{ragged} {text}\strut}}" if wraps else text


def _float(table: Table, widths: list[float], columns: list[int], rows: list[Row], index: int) -> str:
    def line(row: Row) -> str:
        return " & ".join(_cell(row[column], widths[column], table.numeric[column]) for column in columns) + r" \\"

    grouped = not all(row[0] for row in rows)
    body = [r"\addlinespace " * bool(grouped and place and row[0]) + line(row) for place, row in enumerate(rows)]
    sides = "".join("r" if table.numeric[column] else "l" for column in columns)
    tabular = [rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}", r"\toprule", line(table.header), r"\midrule", *body]
    tabular += [r"\bottomrule", r"\end{tabular}"]
    if (width := _total([widths[column] for column in columns])) > _ONE_COLUMN_PAGE:
        shrink = r"\providecommand{\resizebox}[3]{#3}% With graphicx, it shrinks to fit a narrower page."
        tabular = [shrink, r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%", *tabular[:-1]]
        tabular.append(r"\end{tabular}}")
    kind, label = "table" if width <= COLUMN else "table*", table.label.replace("tbl-", "tab:", 1)
    caption = _breakable(_text(Markdown(f"{table.caption} {table.note}")).strip(), COLUMN / 3)
    lines = [
        rf"\begin{{{kind}}}",
        rf"\caption{{Table~\ref{{{label}}}, continued.}}" if index else rf"\caption{{{caption}}}",
        rf"\label{{{label}-{index + 1}}}" if index else rf"\label{{{label}}}",
        rf"\smallskip\centering\footnotesize\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}",
        *tabular,
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"

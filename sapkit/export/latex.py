"""A table as LaTeX, with booktabs' rules. Every cell is text."""

import re
import unicodedata

from sapkit.present.blocks import Table, unmarked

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
    "→": r"$\rightarrow$",
    "\N{NO-BREAK SPACE}": "~",
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{
        letter: f"$\\{name.title() if letter.isupper() else name}$"
        for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
        if (name := unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"))
    },
}


def escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(str.maketrans(_SYMBOLS)))


def latex(table: Table) -> str:
    header, *rows = (" & ".join(escaped(str(cell)) for cell in row) + r" \\" for row in (table.header, *table.rows))
    columns = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{escaped(unmarked(f'{table.caption} {table.note}').strip())}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"

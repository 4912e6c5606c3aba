"""Tables in LaTeX, which need the package booktabs and no other."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from uqdbench.core.errors import InputError
from uqdbench.core.files import file_stem
from uqdbench.views.tables import WORDS, Table

_ESCAPES = str.maketrans(
    {each: "\\" + each for each in "&%#_{}"}
    # After a row's end, LaTeX would take a bare bracket or star for an argument.
    | {each: "{" + each + "}" for each in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "$": r"{\char36}",  # The usual command can bring in a font of Type 3.
        '"': r"\texttt{\char34}",
    }
)
#: Beyond ASCII, the letters that every TeX engine sets without a further package.
_UNKNOWN = re.compile("[^ -~ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ]")

_LONGEST_NAME, _LONGEST_HEADING = 24, 10


def as_latex(text: str) -> str:
    """Text that LaTeX shows as it is."""
    text = " ".join(text.split())
    if found := _UNKNOWN.search(text):
        word = next(each for each in text.split() if found[0] in each)
        raise InputError(f"LaTeX cannot show the character {found[0]!r} in {word!r}. Rename it.")
    return re.sub(r"([-,'])(?=\1)", r"\1{}", text.translate(_ESCAPES))  # No ligatures.


def latex_table(table: Table) -> str:
    """A float across the page, with the title and the note as its caption."""
    words = [each in WORDS for each in table.headings]
    sides = ["l" if each else "r" for each in words]
    headings = [_lines(*each, _LONGEST_HEADING) for each in zip(table.headings, sides, strict=True)]
    rows = [
        [
            _lines(cell, "l", _LONGEST_NAME) if is_word else _number(cell)
            for cell, is_word in zip(row, words, strict=True)
        ]
        for row in table.rows
    ]
    lines = [
        r"\begin{table*}[tp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}\setlength{\belowcaptionskip}{4pt}",
        rf"\caption{{{as_latex(f'{table.title}. {table.note}')}}}",
        rf"\label{{tab:{file_stem(table.title.partition(': ')[0])}}}",
        rf"\begin{{tabular}}{{@{{}}{''.join(sides)}@{{}}}}",
        r"\toprule",
        _row(headings),
        r"\midrule",
        *map(_row, rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table*}",
    ]
    return "\n".join(lines)


def latex_file(tables: Iterable[Table], *, standalone: bool) -> str:
    floats = [latex_table(each) for each in tables]
    if not standalone:
        return "\n\n".join([r"% Needs \usepackage{booktabs}.", *floats])
    start = (
        r"\documentclass{article}",
        r"\usepackage{booktabs}",
        r"\usepackage[margin=2cm]{geometry}",
    )
    pages = "\n\\clearpage\n".join(floats)
    return "\n".join([*start, r"\begin{document}", pages, r"\end{document}"])


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _number(text: str) -> str:
    return re.sub(r"[-+]", r"$\g<0>$", as_latex(text))


def _lines(text: str, side: str, width: int) -> str:
    """Broken at spaces and hyphens, so that a long name does not push the table off the page."""
    lines = [as_latex(line) for line in textwrap.wrap(text, width, break_long_words=False)]
    if len(lines) < 2:
        return "".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"

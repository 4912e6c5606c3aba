"""The manual as a site: `sphinx-build -W -c docs . build/site`.

Its source is the top of the repository, so a relative link leads to the same file in both.
"""

import re

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.util.logging import getLogger

import uqdbench

project = "uqdbench"
author = copyright = "The uqdbench authors"
release = uqdbench.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc"]
root_doc = "docs/index"
include_patterns = ["*.md", "docs/**", "leaderboards/**", "experiments/**"]
myst_heading_anchors = 4
smartquotes = False  # They would turn the two hyphens of an option into a dash.

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # The docstrings give the shapes, which say more.
autodoc_preserve_defaults = True
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"uqdbench {release}"
html_copy_source = False
html_extra_path = ["site/index.html"]
html_static_path = ["site/tables.css"]
html_css_files = ["tables.css"]


def from_markdown(app, what, name, value, options, lines):
    """Our docstrings follow Markdown: an indented block is code, and a letter may follow `code`."""
    text = re.sub(r"(?m)^(\S.*\n\n)(?= {4}\S)", r"\1.. code:: python\n\n", "\n".join(lines))
    text = re.sub(r"(`[^`]+`)(\w?)", lambda span: "\\ ".join(filter(None, span.groups())), text)
    lines[:] = text.split("\n")


def link_names(app, doctree):
    """On the two pages of the API, a public name leads to its entry in the reference."""
    if app.env.docname not in ("docs/api", "docs/reference"):
        return
    for code in list(doctree.findall(nodes.literal)):
        name, cell = code.astext().partition("(")[0], code.parent.parent
        heads_a_row = isinstance(cell, nodes.entry) and cell is cell.parent[0]
        # Elsewhere a plain word such as `check` may be an argument.
        if name in uqdbench.__all__ and (heads_a_row or not re.fullmatch("[a-z]+", name)):
            target = {"refdomain": "py", "reftype": "obj", "reftarget": f"uqdbench.{name}"}
            code.replace_self(pending_xref("", code.deepcopy(), **target))


def require_every_name(app, env):
    for name in uqdbench.__all__:
        if f"uqdbench.{name}" not in env.domains["py"].objects:
            getLogger(__name__).warning("%s has no entry in docs/reference.rst", name)


def setup(app):
    app.connect("env-check-consistency", require_every_name)
    app.connect("autodoc-process-docstring", from_markdown)
    app.connect("doctree-read", link_names)

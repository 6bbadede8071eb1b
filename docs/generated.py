"""A Sphinx extension that fills in the generated parts of the manual.

The pages are plain Markdown, so that a code host shows them well. A comment on a line of its own stands for what
only the built site has:

    <!-- code: PATH -->      a script
    <!-- page: PATH -->      another Markdown file, in place of the whole page
    <!-- api: MODULE ... --> the public names of these modules, from their docstrings

The tables of TABLES stand in the pages themselves, under <!-- table: NAME -->. Running this file rewrites them from
the schema, and a test checks that they are current.
The navigation is made from the lists of links in index.md and api.md.
"""

import importlib
import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeAliasType

from sphinx.application import Sphinx
from sphinx.ext.autodoc.mock import mock  # type: ignore[attr-defined]

from sofa_plugin import Recipe, Settings, procedures
from sofa_plugin.config.run import RunOptions
from sofa_plugin.config.schema import Option, Schema
from sofa_plugin.config.streams import STREAMS

OPTIONAL = ["torch", "gymnasium"]  # importing PyTorch would make ./run install 6 GB
MARKER = re.compile(r"^<!-- (code|page|api): (.+) -->$", re.MULTILINE)
TABLE = re.compile(r"^<!-- table: (.+) -->\n(?:\n(?:\|.*\n)+)?", re.MULTILINE)
LISTED_PAGE = re.compile(r"^- \[(.+?)\]\((.+?)\.md\)", re.MULTILINE)


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def code(text: str | None) -> str:
    return f"`{text}`" if text else ""


def sentence(text: str) -> str:
    text = re.sub(r"surreal \w+|createScene", r"`\g<0>`", text).replace("*", r"\*")
    return text[0].upper() + text[1:] + ("" if text.endswith(".") else ".")


def option_table(options: Mapping[str, Option]) -> str:
    rows = []
    for name, option in options.items():
        default = "" if option.default in (None, (), {}) else option.format(option.default)
        names = code(name)
        if option.textual:
            flag = (option.flag or name).replace("_", "-")
            names += "<br>" + code(f"--{flag} {option.metavar}".strip())
        meaning = sentence(option.help)
        if re.search(r"from \d", option.expected):
            meaning += f" It is {option.expected}."
        rows.append([names, code(default.replace(",", ", ")), meaning])
    return markdown_table(["Name and option", "Default", "Meaning"], rows)


def recipe_table() -> str:
    """Without the options of a run, unless a recipe has another default for them."""
    run = RunOptions.options()
    own = {name: x for name, x in Recipe.options().items() if name not in run or x.default != run[name].default}
    return option_table(own)


def stream_table() -> str:
    rows = [
        [code(stream.recording), code(stream.dataset), sentence(stream.help), code(stream.suffix()), code(stream.needs)]
        for stream in STREAMS
    ]
    return markdown_table(["In a recording", "In a data set", "Content", "File", "Needs"], rows)


TABLES: dict[str, Callable[[], str]] = {
    "settings": lambda: option_table(Settings.options()),
    "run options": lambda: option_table(RunOptions.options()),
    "recipe": recipe_table,
    "streams": stream_table,
}


def with_tables(page: str) -> str:
    return TABLE.sub(lambda found: f"<!-- table: {found[1]} -->\n\n{TABLES[found[1]]()}\n", page)


def public_names(module: Any) -> list[str]:
    if hasattr(module, "__all__"):
        return sorted(module.__all__, key=str.lower)
    classes = inspect.getmembers(module, inspect.isclass)
    return [name for name, value in classes if value.__module__ == module.__name__]


def constructor(kind: type) -> str:
    """The signature of a class with a mocked base, for which autodoc would show the mock's."""
    if not any(base.__module__.partition(".")[0] in OPTIONAL for base in kind.__mro__):
        return ""
    _self, *parameters = inspect.signature(vars(kind)["__init__"]).parameters.values()
    return str(inspect.Signature([x.replace(annotation=x.empty) for x in parameters]))


def api(module_name: str) -> str:
    module = importlib.import_module(module_name)
    lines = [f".. py:module:: {module_name}", ""]
    for name in public_names(module):
        value = getattr(module, name)
        if module_name == "sofa_plugin" and name in procedures.__all__:
            lines += [f".. py:class:: {name}", "", f"   The same as :class:`sofa_plugin.procedures.{name}`.", ""]
        elif inspect.isclass(value) and issubclass(value, Schema):  # its fields' defaults are in the tables
            where = "   Its keywords and their defaults are listed under :doc:`/settings`."
            lines += [f".. autoclass:: {name}(**values)", "   :members:", "", where, ""]
        elif inspect.isclass(value) and issubclass(value, BaseException):
            lines += [f".. autoexception:: {name}", "   :show-inheritance:", ""]
        elif inspect.isclass(value):
            lines += [f".. autoclass:: {name}{constructor(value)}", "   :members:", "   :special-members: __call__", ""]
        elif isinstance(value, TypeAliasType):
            lines += [f".. autotype:: {name}", ""]
        elif callable(value):
            lines += [f".. autofunction:: {name}", ""]
    return "\n".join(["```{eval-rst}", *lines, "```"])


def navigation(text: str) -> str:
    """One hidden table of contents for each section that lists pages."""
    trees = []
    for section in re.split(r"^(?=## )", text, flags=re.MULTILINE):
        entries = [page for _, page in LISTED_PAGE.findall(section)]
        if entries:
            caption = re.findall(r"^## (.+)", section)
            options = [":hidden:", *(f":caption: {title}" for title in caption)]
            trees.append("\n".join(["```{toctree}", *options, "", *entries, "```"]))
    return "\n\n".join(trees)


def fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    folder = Path(app.env.doc2path(page)).parent

    def expand(marker: re.Match[str]) -> str:
        kind, argument = marker.groups()
        if kind == "code":
            return f"```{{literalinclude}} {argument}\n```"
        return "\n\n".join(api(name) for name in argument.split())

    first = MARKER.match(source[0])
    if first and first[1] == "page":
        source[0] = (folder / first[2]).read_text()
    source[0] = MARKER.sub(expand, source[0])
    if page in ("index", "api"):
        source[0] += "\n" + navigation(source[0])


def escape(app: Sphinx, what: str, name: str, value: Any, options: Any, lines: list[str]) -> None:
    """Docstrings have absolute values, |x|, and plurals, `Hand`s, which reStructuredText would misread."""
    for index, line in enumerate(lines):
        if "`" in line:
            lines[index] = re.sub(r"(`\w+`)s\b", r"\1\\ s", line)
        elif not line.lstrip().startswith((">>>", "...")):
            lines[index] = line.replace("|", r"\|")


def setup(app: Sphinx) -> None:
    # autodoc_mock_imports is not enough: autodoc imports the modules of base classes without its mocks.
    mocks = ExitStack()
    mocks.enter_context(mock(OPTIONAL))
    app.connect("build-finished", lambda *_: mocks.close())
    app.connect("autodoc-process-docstring", escape)
    app.connect("source-read", fill_in)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(with_tables(path.read_text()))

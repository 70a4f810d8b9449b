"""The reader's edition of the whole book, which is built first if it is not up to date."""

import ast
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from urllib.parse import unquote
from zipfile import ZipFile

import pytest

pytest.importorskip("jupyter_book")

import nbformat
import student
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from student import CHAPTERS, ROOT, code, is_check, printed, read

from lab import build
from lab.edition import ANSWER, HOW_TO_READ
from lab.pages import read_article, words

SITE = ROOT / build.SITE
PAGES = [
    f"{path.parent.name}/{path.stem}"
    for pattern in ("chapters/*.ipynb", "book/*.ipynb", "book/*.md")
    for path in sorted(ROOT.glob(pattern))
]
MARKDOWN = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin)
every_page = pytest.mark.parametrize("page", PAGES)
every_chapter = pytest.mark.parametrize("page", [f"chapters/{path.stem}" for path in CHAPTERS])


@pytest.fixture(scope="module")
def edition():
    folder = build.edition()
    return {page: read(folder / f"{page}.ipynb") for page in PAGES}


def rendered(notebook):
    """The Markdown cells as a viewer shows them: all that is left when outputs are cleared."""
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    return BeautifulSoup("".join(map(MARKDOWN.render, cells)), "html.parser")


def letters(text):
    return re.sub(r"[^\w%<$|*~]", "", text)


def solutions(notebook):
    """The code of each folded solution."""
    folds = [d for d in rendered(notebook).select("details") if d.summary.text == "Solution"]
    return ["\n".join(block.text for block in fold.select(".language-python")) for fold in folds]


@every_page
def test_every_paragraph_of_the_site_is_in_the_markdown(edition, page):
    ours = letters(rendered(edition[page]).get_text())
    article = read_article(SITE / f"{page}.html")
    for output in article.select(".text_html, .admonition-title, .eqno"):
        output.decompose()
    for paragraph in article.select("p, h1, h2, h3, dt, div.math"):
        assert letters(paragraph.get_text()) in ours, words(paragraph)


@every_page
def test_it_is_a_plain_notebook_that_names_no_folder_of_this_machine(edition, page):
    nbformat.validate(edition[page])
    text = rendered(edition[page])
    assert all(link.text.strip() for link in text.select("a"))
    for literal in text.select("code, .math"):
        literal.decompose()
    assert not re.search(r"\{[a-z][\w:-]+\}|`|:::|\]\(|\*\*.+\*\*|\\[a-z(]|\0", text.get_text())
    assert ROOT.as_posix() not in nbformat.writes(edition[page])


@every_page
def test_every_link_leads_to_a_notebook_and_a_heading(edition, page):
    headings = {}
    for link in rendered(edition[page]).select("a:not([href*='://'])"):
        path, _, fragment = link["href"].partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        name = target.resolve().relative_to(ROOT.resolve()).with_suffix("").as_posix()
        if name not in headings:
            found = rendered(edition[name]).select("h2, h3, h4")
            headings[name] = {words(heading).replace(" ", "-") for heading in found}
        assert not fragment or unquote(fragment) in headings[name], link


@every_chapter
def test_figures_sounds_explorers_hints_and_solutions_survive(edition, page):
    site, notebook = read_article(SITE / f"{page}.html"), edition[page]
    text = rendered(notebook)
    data = [output.get("data", {}) for cell in code(notebook) for output in cell.outputs]
    shown = BeautifulSoup("".join(d.get("text/html", "") for d in data), "html.parser")
    for kind in ("audio", ".explorer"):
        assert len(shown.select(kind)) == len(site.select(kind))
    assert sum("image/png" in d for d in data) + len(text.select("img")) == len(site.select("img"))
    folds = Counter(summary.text for summary in text.select("summary"))
    answers = [cell for cell in code(notebook) if cell.source == ANSWER]
    assert folds["Hint"] == folds["Solution"] == len(answers) == len(site.select(".exercise")) > 0
    assert sum(HOW_TO_READ in cell.source for cell in notebook.cells) == 1
    assert not [cell.id for cell in code(notebook) if re.search(r"\bassert", cell.source)]


@every_chapter
def test_at_most_one_open_cell_in_four_shows_nothing(edition, page):
    silent, cells = student.silent(read(ROOT / f"_build/jupyter_execute/{page}.ipynb"))
    assert len(silent) <= len(cells) / 4, [cell.id for cell in silent]


@every_chapter
def test_no_cell_that_runs_replaces_a_function_that_a_student_writes(edition, page):
    def functions(tree):
        return {line.name for line in tree.body if isinstance(line, ast.FunctionDef)}

    asked = {name for text in solutions(edition[page]) for name in functions(ast.parse(text))}
    for cell in code(edition[page])[1:]:  # the first has a magic
        tree = ast.parse(cell.source)
        lines = [line for line in tree.body if not isinstance(line, ast.FunctionDef)]
        names = (n for line in lines for n in ast.walk(line) if isinstance(n, ast.Name))
        assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        assert not asked & (assigned | functions(tree)), cell.source


def test_the_archive_holds_the_same_notebooks_and_no_solutions_to_assignments(edition):
    with ZipFile(SITE / build.ARCHIVE) as archive:
        files = {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}
    for page in PAGES:
        assert files.pop(f"{page}.ipynb") == (SITE / build.EDITION / f"{page}.ipynb").read_bytes()
    (wheel,) = files.keys() - {"README.md", "LICENSE", "LICENSE-TEXT"}
    with ZipFile(SITE / build.EDITION / wheel) as package:
        assert all(name.startswith("hubzoo_lite") for name in package.namelist())


@every_chapter
def test_it_runs_as_printed_and_at_each_invited_change_on_another_seed(edition, page):
    book, source = edition[page], read(ROOT / f"{page}.ipynb")
    solved = deepcopy(book)
    for cell, text in zip([c for c in code(solved) if c.source == ANSWER], solutions(book)):
        cell.source = text
    invited = [
        student.changed(student.accepted(book, invitation), "SEED", seed)
        for seed, invitation in enumerate(student.invitations(source), start=2027)
    ]
    with ThreadPoolExecutor(2) as pool:  # each is a kernel on one thread
        as_printed, *_ = pool.map(student.run, [solved, *invited])

    # Without the checks between them, the cells still print what the book does.
    seen = {cell.id for cell in code(source) if not is_check(cell)}
    for before, after in zip(code(book), code(as_printed)):
        assert before.id not in seen or printed(after) == printed(before), before.source


def test_a_wrong_answer_is_still_wrong_after_running_all(edition):
    notebook = deepcopy(edition["chapters/02-hubs"])
    answer = [cell for cell in code(notebook) if cell.source == ANSWER][2]
    answer.source = "def count(scores, k):\n    return hubness.k_occurrence(-scores, k)"
    notebook.cells.append(nbformat.v4.new_code_cell("print(check(count))"))
    assert printed(student.run(notebook).cells[-1]) == "Not yet: you listed the lowest scores.\n"

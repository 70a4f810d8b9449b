"""Make a plain notebook of each built page: the site's prose around the code that was run.

The checks are not on the site, so they are not here either. A solution is folded text, and
never runs, so it cannot replace a student's own answer.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .prose import Prose, folded, has_class, part, words
from .update import stamp

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # for JupyterLab, and Colab
HOW_TO_READ = (
    "*This notebook is yours to change. Step through it with Shift+Enter, or run all cells, and "
    "click a folded cell to see its code. The numbers in the text and captions belong to the "
    "printed settings: once you change a value, read the new ones from the cells.*"
)
ANSWER = "# Your answer"
CREDIT = "*From* Hubs and the Zoo. *Text under CC BY 4.0, code under BSD-3-Clause.*"


def read_article(file: Path) -> Tag:
    """What a built page says, without the site's furniture."""
    article = part(BeautifulSoup(file.read_text("utf-8"), "html.parser"), "article")
    for furniture in article.select(".headerlink, .viewcode-link, .toctree-wrapper"):
        furniture.decompose()
    return article


def _blocks(section: Tag) -> Iterator[Tag]:
    """Headings, paragraphs, boxes and cells, in the order of reading."""
    for child in section.find_all(recursive=False):
        if child.name == "section":
            yield from _blocks(child)
        else:
            yield child


def _code(ran: NotebookNode, shown: Tag) -> NotebookNode:
    """An executed cell, folded if the site folds it."""
    cell = new_code_cell(ran.source, id=ran.id)
    # A warning belongs to the machine that built the book, and may name its folders.
    cell.outputs = [output for output in ran.outputs if output.get("name") != "stderr"]
    for output in cell.outputs:
        if "execution_count" in output:
            output.execution_count = None
    if {"hide-input", "remove-input"} & set(ran.metadata.get("tags", [])):
        cell.metadata.update(FOLDED)
        if number := shown.select_one(".caption-number"):  # a folded cell shows its first line
            cell.source = f"# Draws {words(number)}\n{cell.source}"
    return cell


def _caption(figure: Tag, prose: Prose) -> Iterator[str]:
    yield prose(part(figure, "figcaption"))
    if image := figure.img:  # an output cannot carry alt text
        yield folded("<small>The figure in words</small>", prose.escape(str(image["alt"]), set()))


def _exercise_heading(box: Tag, prose: Prose) -> str:
    number, _, title = prose(part(box, ".admonition-title")).partition("(")
    return f"### {number.strip()}" + (f": {title.removesuffix(')')}" if title else "")


def _pieces(prose: Prose, ran: list[NotebookNode], install: str) -> Iterator[str | NotebookNode]:
    """A page as paragraphs of Markdown and code cells."""
    article = prose.articles[prose.page]
    shown = article.select("div.cell")
    code_of = {id(block): cell for block, cell in zip(shown, ran, strict=True)}
    for block in _blocks(article):
        if has_class(block, "cell"):
            if block is shown[0]:
                yield new_code_cell(install, id="install", metadata=FOLDED)
            yield _code(code_of[id(block)], block)
            for figure in block.select("figure"):
                yield from _caption(figure, prose)
        elif has_class(block, "exercise"):
            yield _exercise_heading(block, prose)
            yield prose.inside(block)
        else:
            if has_class(block, "solution"):
                yield new_code_cell(ANSWER, id="answer")
            yield prose(block)
            if block.name == "h1" and shown:
                yield HOW_TO_READ


def _closing(prose: Prose, onward: list[str]) -> Iterator[str]:
    """The works that a page cites, since it may be read alone, and the way on."""
    links = prose.articles[prose.page].select(".bibtex-citation a[href]")
    if cited := {prose(entry) for _, entry in map(prose.follow, links) if entry}:
        yield "## References"
        yield "\n".join(sorted(cited))
    yield "---"
    for page in onward:
        yield f"Next: {prose.link(prose(part(prose.articles[page], 'h1')), page)}"
    yield CREDIT


def _cells(pieces: Iterable[str | NotebookNode]) -> list[NotebookNode]:
    """Gather the paragraphs into cells, starting a new one at each heading."""
    cells: list[NotebookNode] = []
    for is_text, run in groupby(filter(None, pieces), lambda piece: isinstance(piece, str)):
        if not is_text:
            cells.extend(run)
            continue
        for place, text in enumerate(run):
            if place == 0 or text.startswith(("#", "<div", "---")):
                cells.append(new_markdown_cell(text))
            else:
                cells[-1].source += f"\n\n{text}"
    for number, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            cell.id = f"text-{number}"
        elif cell.source == ANSWER:
            cell.id = f"answer-{number}"
    return cells


def _seen_code(file: Path) -> list[NotebookNode]:
    """The code cells of an executed notebook that the site shows. A page of text has none."""
    cells = nbformat.read(file, as_version=4).cells if file.exists() else []
    code = [cell for cell in cells if cell.cell_type == "code"]
    return [cell for cell in code if "remove-cell" not in cell.metadata.get("tags", [])]


def notebooks(
    site: Path, executed: Path, pages: list[str], install: str
) -> Iterator[tuple[str, NotebookNode]]:
    """Each of ``pages``, which are in the book's order, with its notebook.

    ``install`` is the code that fetches the package, and runs before any other.
    """
    articles = {page: read_article(site / f"{page}.html") for page in pages}
    for place, page in enumerate(pages):
        prose = Prose(site, articles, page)
        body = _pieces(prose, _seen_code(executed / f"{page}.ipynb"), install)
        cells = _cells([*body, *_closing(prose, pages[place + 1 : place + 2])])
        metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
        yield page, stamp(new_notebook(cells=cells, metadata=metadata))

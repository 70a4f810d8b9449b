"""Make a plain notebook of each built page: the site's prose around the code that was run.

The checks are not on the site, so they are not here either. A solution is folded text, and
never runs, so it cannot replace a student's own answer.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from bs4 import Tag
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from . import code_cells
from .pages import Site, has_class, part, words
from .prose import Prose, folded
from .update import stamp

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
HOW_TO_READ = (
    "*This notebook is yours to change. Step through it with Shift+Enter, and click a folded cell "
    "to see its code. The numbers in the text and captions belong to the printed settings. After "
    "you change a value, run all cells and read the new numbers there. Put it back before you "
    "change the next.*"
)
ANSWER = "# Your answer"
CREDIT = "*From* Hubs and the Zoo. *Text under CC BY 4.0, code under BSD-3-Clause.*"


def _blocks(section: Tag) -> Iterator[Tag]:
    """Headings, paragraphs, boxes and cells, in the order of reading."""
    for child in section.find_all(recursive=False):
        if child.name == "section":
            yield from _blocks(child)
        else:
            yield child


def _caption(figure: Tag, prose: Prose) -> Iterator[str]:
    yield prose(part(figure, "figcaption"))
    if image := figure.img:  # an output cannot carry alt text
        yield folded("<small>The figure in words</small>", prose.escape(str(image["alt"]), set()))


def _exercise_heading(box: Tag, prose: Prose) -> str:
    number, _, title = prose(part(box, ".admonition-title")).partition("(")
    return f"### {number.strip()}" + (f": {title.removesuffix(')')}" if title else "")


def _pieces(prose: Prose, ran: list[NotebookNode], install: str) -> Iterator[str | NotebookNode]:
    """A page as paragraphs of Markdown and code cells."""
    article = prose.site.articles[prose.page]
    shown = article.select("div.cell")
    code_of = {id(block): cell for block, cell in zip(shown, ran, strict=True)}
    for place, block in enumerate(_blocks(article)):
        if has_class(block, "cell"):
            if block is shown[0]:
                yield new_code_cell(install, id="install", metadata=code_cells.FOLDED)
            yield code_cells.cell(code_of[id(block)], block, prose.page)
            for figure in block.select("figure"):
                yield from _caption(figure, prose)
        elif has_class(block, "exercise"):
            yield _exercise_heading(block, prose)
            yield prose.inside(block)
        else:
            if has_class(block, "solution"):
                yield new_code_cell(ANSWER, id=f"answer-{place}")
            yield prose(block)
            if block.name == "h1" and shown:
                yield HOW_TO_READ


def _closing(prose: Prose, onward: list[str]) -> Iterator[str]:
    """The works that a page cites, since it may be read alone, and the way on."""
    links = prose.site.articles[prose.page].select(".bibtex-citation a[href]")
    entries = (prose.site.follow(prose.page, link)[1] for link in links)
    if cited := {prose(entry) for entry in entries if entry}:
        yield "## References"
        yield "\n".join(sorted(cited))
    yield "---"
    for page in onward:
        yield f"Next: {prose.link(words(part(prose.site.articles[page], 'h1')), page)}"
    yield CREDIT


def _runs_on(cell: NotebookNode, text: str) -> bool:
    """Whether text may join a cell. A heading starts a new one, and a box stands alone."""
    is_open = cell.cell_type == "markdown" and not cell.source.endswith(("</div>", "</details>"))
    return is_open and not text.startswith(("#", "<div", "---"))


def _cells(pieces: Iterable[str | NotebookNode]) -> list[NotebookNode]:
    cells: list[NotebookNode] = []
    for piece in filter(None, pieces):
        if not isinstance(piece, str):
            cells.append(piece)
        elif cells and _runs_on(cells[-1], piece):
            cells[-1].source += f"\n\n{piece}"
        else:
            cells.append(new_markdown_cell(piece, id=f"text-{len(cells)}"))
    return cells


def notebooks(
    folder: Path, executed: Path, pages: list[str], install: str
) -> Iterator[tuple[str, NotebookNode]]:
    """Each of the ``pages`` of the site in ``folder``, in the book's order, with its notebook.

    ``install`` is the code that fetches the package, and runs before any other.
    """
    site = Site(folder, pages)
    for place, page in enumerate(pages):
        prose = Prose(site, page)
        body = _pieces(prose, code_cells.on_site(executed / f"{page}.ipynb"), install)
        cells = _cells([*body, *_closing(prose, pages[place + 1 : place + 2])])
        metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
        yield page, stamp(new_notebook(cells=cells, metadata=metadata))

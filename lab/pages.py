"""Read the built site: what each page says, and where its links lead."""

import posixpath
from pathlib import Path
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag
from bs4.filter import SoupStrainer


def words(element: Tag) -> str:
    """An element's text on one line."""
    return " ".join(element.get_text().split())


def part(element: Tag, selector: str) -> Tag:
    """The first match of a selector, in a page that must have one."""
    if (found := element.select_one(selector)) is None:
        raise ValueError(f"expected {selector} in {str(element)[:200]}")
    return found


def has_class(element: Tag, name: str) -> bool:
    return name in element.get_attribute_list("class")


def read_article(file: Path) -> Tag:
    """What a page says, without the site's furniture."""
    soup = BeautifulSoup(file.read_text("utf-8"), "html.parser", parse_only=SoupStrainer("article"))
    for furniture in soup.find_all(class_=["headerlink", "viewcode-link", "toctree-wrapper"]):
        furniture.decompose()
    return part(soup, "article")


class Site:
    """The ``pages`` in ``folder``, each named as Sphinx names it: ``chapters/02-hubs``."""

    def __init__(self, folder: Path, pages: list[str]) -> None:
        self.folder = folder
        self.articles = {page: read_article(folder / f"{page}.html") for page in pages}
        self.targets = {
            (page, element["id"]): element
            for page, article in self.articles.items()
            for element in article.find_all(id=True)
        }

    def follow(self, page: str, link: Tag) -> tuple[str, Tag | None]:
        """Where a link on ``page`` leads: to which page, and to what element there, if any."""
        address = urlsplit(str(link["href"]))
        if address.path:
            path = posixpath.join(posixpath.dirname(page), address.path)
            page = posixpath.normpath(path).removesuffix(".html")
        return page, self.targets.get((page, address.fragment))

"""The Sphinx extension that adds the reader's edition to the site, and offers it on each page."""

import os
import shutil
import time
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx

from . import archive, edition
from .build import ARCHIVE, EDITION, files


def depend_on_package(app: Sphinx, page: str, source: list[str]) -> None:
    """A change in the package can change any result, so it runs every notebook again."""
    if str(app.env.doc2path(page)).endswith(".ipynb"):
        for file in files(Path(app.srcdir, "hubzoo_lite")):
            app.env.note_dependency(str(file))


def offer_downloads(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: object) -> None:
    """Put the page's notebook and the archive where the theme would offer the source."""

    def button(label: str, path: str, text: str, icon: str) -> dict[str, str]:
        link = {"type": "link", "url": context["pathto"](path, 1), "icon": f"fas fa-{icon}"}
        return link | {"label": f"download-{label}-button", "text": text, "tooltip": text}

    for group in context["header_buttons"]:
        if group.get("label") == "download-buttons":
            group["buttons"][:-1] = [  # the last one prints the page
                button("source", f"{EDITION}/{page}.ipynb", "This notebook", "code"),
                button("archive", ARCHIVE, "All notebooks", "file-zipper"),
            ]


def _source_address(app: Sphinx) -> str | None:
    """Where pip can fetch the book's source without git, if anywhere."""
    options = app.config.html_theme_options
    if not options["repository_url"].startswith("https://github.com/"):
        return None
    return f"{options['repository_url']}/archive/{options['repository_branch']}.zip"


def write_edition(app: Sphinx, started: float) -> None:
    root, site = Path(app.srcdir), Path(app.outdir)
    (site / ARCHIVE).unlink(missing_ok=True)
    shutil.rmtree(site / EDITION, ignore_errors=True)
    (site / EDITION).mkdir()
    wheel = archive.build_wheel(root, site / EDITION)
    install = archive.install_cell(wheel.name, _source_address(app))
    executed, pages = site.with_name("jupyter_execute"), list(app.env.collect_relations())
    for page, notebook in edition.notebooks(site, executed, pages, install):
        file = site / EDITION / f"{page}.ipynb"
        file.parent.mkdir(exist_ok=True)
        nbformat.write(notebook, file)
    unfinished = site.with_name(ARCHIVE)
    archive.pack(root, site / EDITION, wheel, unfinished)
    os.utime(unfinished, (started, started))  # a source saved during the build is newer
    unfinished.replace(site / ARCHIVE)


def setup(app: Sphinx) -> dict[str, bool]:
    started = time.time()

    def finish(app: Sphinx, error: Exception | None) -> None:
        if error is None and app.builder.name == "html":
            write_edition(app, started)

    app.connect("source-read", depend_on_package)
    app.connect("html-page-context", offer_downloads, priority=600)  # after the theme's buttons
    app.connect("build-finished", finish)
    return {"parallel_read_safe": True}

"""Point the Binder, Colab and repository buttons at the repository that is being built.

The address comes from GitHub Actions or else from the git remote, so it is right in any fork.
Without an address on a host that Binder can read, the pages have none of them.
"""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.config import Config

BINDER = "https://mybinder.org"
COLAB = "https://colab.research.google.com"
EDITION_BRANCH = "readers-edition"  # where the workflow publishes the plain notebooks
REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://(?:[^/?#]*@)?(?P<host>[\w.]+)(?::\d+)?/"  # a URL
    r"|(?:[^/@]+@)?(?P<ssh_host>[\w.]+):/?)"  # or git@host:owner/name
    r"(?P<path>[\w.-]+/[\w.-]+?)(?:\.git)?/?(?:[?#].*)?"
)


def public_address(remote: str) -> str | None:
    """The web address of a remote, made from its host and path alone: never its credentials."""
    if not (parts := REMOTE.fullmatch(remote)):
        return None
    host = (parts["host"] or parts["ssh_host"]).lower().removeprefix("www.").removeprefix("ssh.")
    return f"https://{host}/{parts['path']}" if host in ("github.com", "gitlab.com") else None


def _git(folder: Path, *arguments: str) -> str:
    """What git prints, or nothing if it fails or is not installed."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    except OSError:
        return ""
    return "" if done.returncode else done.stdout.strip()


def repository(folder: Path, environment: Mapping[str, str]) -> tuple[str, str] | None:
    """The public address of the book in ``folder``, and the branch, tag or commit to launch."""
    if name := environment.get("GITHUB_REPOSITORY"):
        remote = f"{environment.get('GITHUB_SERVER_URL', 'https://github.com')}/{name}"
        # A pull request's own ref, such as 7/merge, is no branch.
        ref = environment.get("GITHUB_BASE_REF") or environment.get("GITHUB_REF_NAME", "")
    elif (folder / ".git").exists():  # not a download unpacked inside some other repository
        branch = _git(folder, "branch", "--show-current")
        upstream = _git(folder, "config", f"branch.{branch}.remote")
        remote = _git(folder, "remote", "get-url", upstream or "origin")
        ref = _git(folder, "config", f"branch.{branch}.merge").removeprefix("refs/heads/")
    else:
        return None
    address = public_address(remote)
    return (address, ref or "HEAD") if address else None  # HEAD is the remote's default branch


def add_buttons(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    if not (found := repository(Path(app.srcdir), os.environ)):
        options.update(repository_url="", use_repository_button=False, launch_buttons={})
        return
    options.update(
        repository_url=found[0],
        repository_branch=quote(found[1], safe=""),
        use_repository_button=True,
        launch_buttons={"binderhub_url": BINDER, "notebook_interface": "jupyterlab"},
    )
    if found[0].startswith("https://github.com/"):  # the only host that Colab reads
        options["launch_buttons"]["colab_url"] = COLAB


def aim_colab(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: object) -> None:
    """Colab builds nothing, so it must open the finished notebook and not its source."""
    for group in context["header_buttons"]:
        for button in group.get("buttons", []):
            if button.get("url", "").startswith(COLAB):
                name = app.config.html_theme_options["repository_url"].split("/", 3)[3]
                button["url"] = f"{COLAB}/github/{name}/blob/{EDITION_BRANCH}/{page}.ipynb"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", add_buttons)
    app.connect("html-page-context", aim_colab, priority=600)  # after the theme's buttons
    return {"parallel_read_safe": True}

"""``twogroup build``: from the chapters to the site and the PDF."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from jupyter_book.sphinx import build_sphinx
from sphinx.errors import SphinxError

from twogroup.checks import check_settings
from twogroup.defaults import PACKAGE, SOURCES
from . import pdf, report
from .chapters import Settings

REPOSITORY = re.compile(r"(https://git(?:hub|lab)\.com/[\w.-]+/[\w.-]+?)(\.git)?/?")


def build(out: Path, settings: Settings) -> None:
    """Execute the chapters that are stale, and write the site to ``out/html``.

    `out` also receives the caches. Other files in it are left alone.
    """
    check_settings(settings.replications, settings.seed, settings.jobs)
    if settings.replications < 2:
        raise ValueError("the book's ANOVA tables need at least 2 replications")
    if settings.repository is not None:
        if not (address := REPOSITORY.fullmatch(settings.repository)):
            raise ValueError(
                "repository must look like https://github.com/OWNER/NAME or "
                f"https://gitlab.com/OWNER/NAME, not {settings.repository!r}"
            )
        settings = replace(settings, repository=address[1])
    if settings.pdf:
        pdf.require_tex()
    out = _writable(Path(out).resolve())

    _sphinx("html", out, out / ".doctrees", settings)
    if settings.pdf:
        _sphinx("latex", out, out / "cache/latex-doctrees", settings)
        for name in pdf.TITLES:
            report(f"typesetting {name}")
            shutil.copy(pdf.typeset(out / "latex" / name), out / "html")
    report(f"The book is at {out / 'html' / 'index.html'}")


def _writable(out: Path) -> Path:
    if out.is_relative_to(PACKAGE) or out.is_relative_to(SOURCES / "book"):
        raise ValueError(f"cannot build into {out}: it is among the book's sources")
    try:
        for folder in (out, out / "html"):
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"cannot write to {folder}: {error.strerror}") from None
    return out


def _sphinx(builder: str, out: Path, doctrees: Path, settings: Settings) -> None:
    outcome = build_sphinx(
        SOURCES,
        out / builder,
        builder=builder,
        doctreedir=doctrees,
        noconfig=True,
        path_config=SOURCES / "_config.yml",
        confoverrides={"latex_individualpages": False, "twogroup_settings": settings},
        warningiserror=True,
        keep_going=True,
        quiet=True,
    )
    if isinstance(outcome, KeyboardInterrupt):
        raise outcome
    if isinstance(outcome, SphinxError | OSError):
        cause = getattr(outcome, "orig_exc", None) or outcome
        raise RuntimeError(" ".join(str(cause).split()))
    if outcome:
        # Sphinx warns only as it reads a page, so make it read them all again.
        (doctrees / "environment.pickle").unlink(missing_ok=True)
        raise RuntimeError("Sphinx could not build the book: see its messages above")

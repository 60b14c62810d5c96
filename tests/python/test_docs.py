"""The manual's examples run, and its links lead somewhere."""

import os
import re

import pytest
from conftest import ROOT

from gromov.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These guides generate the files that their commands read.
GUIDES_WITH_FILES = {"neurons", "cells", "tissue", "proteins", "shapes", "networks"}


def examples(page):
    return list(re.finditer(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


def commands(page):
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return re.findall(r"^gromov (.*)", "".join(blocks), re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        lines_above = "\n" * example.string.count("\n", 0, example.start(1))
        try:
            exec(compile(lines_above + example[1], page, "exec"), namespace)
        except ModuleNotFoundError as error:
            if os.environ.get("GROMOV_REQUIRE_EXTRAS"):
                raise
            pytest.skip(str(error))
    if page.stem in GUIDES_WITH_FILES:
        assert {main(line.split()) for line in commands(page)} == {0}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


def test_every_benchmark_has_its_command_on_a_benchmark_page():
    text = "".join(page.read_text() for page in PAGES if page.stem.startswith("benchmarks"))
    named = " ".join(re.findall(r"`python -m benchmarks[ .]([\w ]+)`", text)).split()
    assert set(named) == {path.stem for path in (ROOT / "benchmarks").glob("[a-z]*.py")}


def test_the_readme_repeats_the_figures_of_the_benchmark_pages(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks._headline import renewed_readme

    assert renewed_readme() == PAGES[0].read_text()


def test_the_reference_names_everything_public():
    import gromov

    reference = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in gromov.__all__ if not re.search(rf"`{name}\b", reference)] == []

"""The interactive figures, opened from disk, against the CSV files of the site."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit
from urllib.request import url2pathname

import nbformat
import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from built_site import EXPLORERS, SITE
from twogroup import claims, studies
from twogroup.studies.interactive.lookup import REMARKS

FIGURES = ["referee", "overfitting", "settings"]
CLAIMS = [f"H{k}" for k in range(2, 9)]
CELL = ["distribution", "shift", "dispersion"]
NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")


class Reader:
    """Someone with a phone and no network, on the page of one figure."""

    def __init__(self, page):
        self.page, self.faults, self.files = page, [], set()
        page.on("request", lambda request: self.files.add(request.url))
        page.on("pageerror", self.faults.append)
        page.on("console", lambda m: m.type == "log" or self.faults.append(m.text))

    def open(self, name, query=""):
        file = SITE.absolute() / f"book/{EXPLORERS[name]}.html"
        self.page.goto(f"{file.as_uri()}?{query}")
        self.wait()

    def wait(self):
        self.page.wait_for_selector(".explorer[aria-busy=false]")

    def choose(self, **options):
        for name, option in options.items():
            value = option if isinstance(option, str) else f"{option:g}"
            self.page.select_option(f"select[name={name}]", value)
        self.wait()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.wait()

    def texts(self, selector):
        return self.page.locator(f".explorer {selector}").all_text_contents()

    def options(self):
        menus = self.page.locator(".explorer select:visible").all()
        return {menu.get_attribute("name"): menu.input_value() for menu in menus}

    def summary(self):
        return self.texts(".explorer-readout")[0]

    def marks(self, kind):
        """Give what the charts' marks say of themselves, from left to right."""
        marks = self.page.locator(f".explorer path[aria-roledescription={kind}]")
        return marks.evaluate_all("all => all.map((mark) => mark.ariaLabel)")


@pytest.fixture
def reader(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
    reader = Reader(page)
    yield reader
    assert reader.faults == []
    page.close()


def numbers(text):
    return [float(n) for n in NUMBER.findall(text.replace("−", "-").replace(",", ""))]


def csv(name):
    return pd.read_csv(SITE / f"{name}.csv")


def assert_shows(reader, row):
    _, median, _, low, high, share = numbers(reader.summary())
    spread = [row.F_median, row.F_low, row.F_high]
    assert [median, low, high] == pytest.approx(spread, rel=0.0051, abs=1e-4)
    assert share == pytest.approx(100 * row.all_findings, abs=0.51)
    assert ("fair" in reader.summary()) == row.fair
    assert reader.texts("[class^=badge]") == row[CLAIMS].tolist()
    assert numbers(reader.marks("point")[0])[-1] == pytest.approx(median, rel=0.0051)


def test_the_referee_sees_the_rows_of_the_multiverse(reader):
    reader.open("referee")
    crossed = csv("multiverse")
    assert_shows(reader, crossed.iloc[0])
    for _, row in crossed.sample(8, random_state=0).iterrows():
        reader.choose(**row[list(studies.CHOICES["huarng"])])
        assert_shows(reader, row)


@pytest.mark.parametrize(
    ("scoring", "rate"), [("holdout", "test_rate"), ("all on training", "train_rate")]
)
def test_the_four_figures_are_the_studys_means(reader, scoring, rate):
    reader.open("referee")
    reader.choose(scoring=scoring)
    results = csv("huarng").query("replication <= 500")
    expected = 100 * results.groupby([*CELL, "method"], sort=False)[rate].mean()
    panels = expected.groupby(CELL[:2], sort=False)
    marks = np.reshape(reader.marks("point")[1:], (4, 15))
    for (_, panel), labels in zip(panels, marks, strict=True):
        shown = {(numbers(t)[0], t.split()[-1]): numbers(t)[1] for t in labels}
        assert shown == pytest.approx(panel.droplevel([0, 1]).to_dict(), abs=0.051)


def test_a_combination_that_was_not_run_gives_way_and_says_so(reader):
    reader.open("referee")
    reader.choose(starts=20, network="absolute")
    assert reader.texts(".explorer-note") == [
        "The network's random starts: “20” was not run with these choices, "
        "so “5” is shown."
    ]
    assert reader.texts("option:disabled") == ["20"]
    assert_shows(reader, csv("multiverse").query("network == 'absolute'").iloc[0])


def test_the_address_keeps_the_choices(reader):
    reader.open("referee", "qda=nonesuch&osd=msd")
    assert (reader.options()["qda"], reader.options()["osd"]) == ("full", "msd")
    reader.page.get_by_role("button", name="Fit A").click()
    reader.wait()
    before = reader.options(), reader.summary()
    assert "starts=20" in reader.page.url and "osd=logit" in reader.page.url
    reader.page.reload()
    reader.wait()
    assert (reader.options(), reader.summary()) == before


def test_going_back_shows_the_view_that_the_address_names(reader):
    reader.open("referee")
    reader.choose(scale="sd")
    before = reader.summary()
    reader.page.locator("article h1 .headerlink").dispatch_event("click")
    reader.choose(scale="variance")
    assert reader.summary() != before
    reader.page.go_back()
    expect(reader.page.locator("select[name=scale]")).to_have_value("sd")
    reader.wait()
    assert "scale=sd" in reader.page.url and reader.summary() == before


@pytest.mark.parametrize("name", FIGURES)
def test_an_address_that_is_passed_on_opens_at_the_figure(reader, name):
    reader.open(name)
    reader.page.locator(".explorer button").nth(1).click()
    reader.wait()
    address, summary = reader.page.url, reader.summary()
    reader.page.goto("about:blank")
    reader.page.goto(address)
    reader.wait()
    assert reader.summary() == summary
    expect(reader.page.locator(".explorer-controls")).to_be_in_viewport()


@pytest.mark.parametrize(
    "cell",
    [
        {"study": "huarng", "problem": "lognormal", "shift": "1", "dispersion": "2"},
        {"study": "comparison", "problem": "unequal", "n": "90"},
    ],
)
def test_today_shows_the_same_cell_as_the_papers_study(reader, cell):
    reader.open("settings")
    reader.choose(**cell)
    before = reader.options()
    reader.choose(study="today")
    assert reader.options() == before | {"study": "today"}
    assert reader.texts(".explorer-note") == [""]


def test_the_arrow_keys_overwrite_no_other_choice_on_their_way(reader):
    reader.open("settings")
    reader.choose(problem="lognormal", shift=1, dispersion=2)
    before = reader.options()
    reader.page.locator("select[name=study]").focus()
    reader.press("ArrowUp", "ArrowUp")
    assert reader.options()["problem"] == "equal"
    assert "“Lognormal (Huarng)” was not run" in reader.texts(".explorer-note")[0]
    reader.press("ArrowDown", "ArrowDown")
    assert reader.options() == before


@pytest.mark.parametrize("name", FIGURES)
def test_a_menu_shows_its_longest_entry_whole(reader, name):
    reader.open(name)
    for menu in reader.page.locator(".explorer-menu").all():
        if menu.is_visible():
            longest = max(menu.locator("option:enabled").all_text_contents(), key=len)
            menu.locator("select").select_option(label=longest)
            face = menu.locator("span")
            expect(face).to_have_text(longest)
            assert face.evaluate("(face) => face.scrollWidth <= face.clientWidth")


def test_weight_decay_is_explained_where_it_is_chosen(reader):
    reader.open("overfitting")
    field = reader.page.locator(".explorer-controls > :has([name=decay])")
    expect(field).to_contain_text("penalty on large weights")
    field.get_by_role("link").click()
    expect(reader.page.locator("section:has(> :target) > h2")).to_contain_text("decay")


def test_a_fit_has_its_rates_its_rows_and_its_own_boundary(reader):
    reader.open("overfitting")
    fits, boundaries = csv("overfitting").query("method != 'Bayes'"), set()
    for _, fit in fits.groupby("method").sample(2, random_state=0).iterrows():
        reader.choose(**fit[:"decay"].dropna())
        assert ("hidden" in reader.options()) == (fit.method == "NN")
        train, n, test, _ = numbers(reader.summary())
        rates = [100 * fit.train_rate, 100 * fit.test_rate]
        assert [train, test] == pytest.approx(rates, abs=0.051)
        plane = reader.page.locator(".explorer svg").nth(1)
        assert plane.locator(".mark-symbol").last.locator("path").count() == n == fit.n
        boundaries.add(plane.locator(".mark-line path").last.get_attribute("d"))
    assert len(boundaries) == 10


@pytest.mark.parametrize("part", ["test", "train"])
def test_a_setting_of_each_study_has_the_standings_of_its_results(reader, part):
    reader.open("settings")
    options = reader.page.locator("select[name=study] option").all()
    offered = [option.get_attribute("value") for option in options]
    assert {*studies.STUDIES, "today"} <= set(offered)
    for study in offered:
        assert_stands(reader, study, part)


def assert_stands(reader, study, part):
    results, rate = csv(study).query("method != 'Bayes'"), f"{part}_rate"
    results = results.drop(columns=REMARKS, errors="ignore")
    row = results.sample(1, random_state=0).iloc[0]
    levels = dict(cell := row[:"method"][:-1])
    if "setting" in cell:
        named = parse_qsl(row["sample"].partition("#")[0])
        levels = {name: level.removesuffix(".0") for name, level in named}
    levels = {k.replace("distribution", "problem"): v for k, v in levels.items()}
    # The problem goes first, since it decides which other menus there are.
    levels = dict(sorted(levels.items(), key=lambda pair: pair[0] != "problem"))
    reader.choose(study=study, **levels, part=part)
    assert set(reader.options()) == {"study", *levels, "measure", "part"}
    where = tuple(cell) if len(cell) > 1 else cell.item()
    means = results.groupby([*cell.index, "method"])[rate].mean()[where]
    lines = reader.texts("p:has([class^=badge])")
    methods = [re.match(r"\w+ (.*?):", line)[1] for line in lines]
    assert sorted(methods) == sorted(means.index)
    assert means[methods].round(9).is_monotonic_decreasing
    assert reader.summary().removeprefix("Undecided between ").startswith(methods[0])
    labels = reader.page.locator(".explorer svg").first.locator("text")
    tops = labels.evaluate_all(
        "all => all.map((text) => [text.textContent, text.getBoundingClientRect().top])"
    )
    assert sorted(methods, key=dict(tops).get) == methods
    for method, line in zip(methods, lines, strict=True):
        own = claims.standings(results, list(cell.index), method, rate).loc[where]
        too_short = own.outcome == "tie" and study not in studies.STUDIES
        outcome = "undecided" if too_short else own.outcome
        outcome = "same" if own.low == own.high == 0 else outcome
        assert line.startswith(outcome) and f"against {own.rival} " in line
        shown = numbers(line.replace(own.rival, "").partition(":")[2])
        assert shown == pytest.approx([own.lead, own.low, own.high], abs=0.0051)


@pytest.mark.parametrize("name", FIGURES)
def test_the_keyboard_reaches_and_works_every_control(reader, name):
    reader.open(name)
    opening = reader.options(), reader.summary()
    reader.page.locator(".explorer button").last.focus()
    for control in opening[0]:
        reader.press("Tab")
        assert reader.page.evaluate("document.activeElement.name") == control
    reader.page.locator(".explorer select").first.focus()
    reader.press("ArrowDown")
    assert reader.summary() != opening[1]
    reader.page.locator(".explorer button").first.focus()
    reader.press("Enter")
    assert (reader.options(), reader.summary()) == opening


@pytest.mark.parametrize("name", FIGURES)
def test_it_fits_a_phone_and_follows_the_theme_with_no_barrier(reader, name):
    reader.open(name)
    assert reader.page.evaluate("document.documentElement.scrollWidth") == 390
    label = reader.page.locator(".explorer .role-axis-label text").first
    for theme in "light", "dark":
        reader.page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        ink = numbers(label.evaluate("(text) => getComputedStyle(text).fill"))
        assert (np.mean(ink) > 128) == (theme == "dark")
        report = Axe().run(reader.page, ".explorer", {"preload": False})
        assert report.response["violations"] == []


@pytest.mark.parametrize("name", FIGURES)
def test_a_page_carries_at_most_two_megabytes_for_its_figure(reader, name):
    reader.page.goto((SITE / "book/bibliography.html").absolute().as_uri())
    common = set(reader.files)
    assert not [url for url in common if re.search("/(vega|explorer)[^/]*$", url)]
    reader.open(name)
    own = [Path(url2pathname(urlsplit(url).path)) for url in reader.files - common]
    own = [path for path in own if re.match("vega|explorer", path.name)]
    assert 900_000 < sum(path.stat().st_size for path in own) <= 2_000_000


@pytest.mark.parametrize("name", FIGURES)
def test_the_notebook_has_a_still_with_its_caption_and_description(name):
    cells = nbformat.read(SITE / f"book/{EXPLORERS[name]}.ipynb", 4).cells
    ((k, still),) = [
        (k, output)
        for k, cell in enumerate(cells)
        if "embed.show(" in cell.source
        for output in cell.get("outputs", [])
        if "image/png" in output.get("data", {})
    ]
    assert " " in still.metadata["image/png"]["alt"]
    assert re.match(r"\W*Fig\. \d", cells[k + 1].source)

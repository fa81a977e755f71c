"""Working in report.html, in Chromium and in Firefox: links, keys, small windows and paper."""

import base64
import subprocess
from pathlib import Path

import pytest
from browser import Browser
from harness import eventually
from journals import all_pairs, host, ports, report, result, suspect
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

NAMES = [f"gpu{number}" for number in range(1, 21)]
LABELS = """
    const drawn = [], original = CanvasRenderingContext2D.prototype.fillText;
    CanvasRenderingContext2D.prototype.fillText = (text) => drawn.push(text);
    document.getElementById("map-Bandwidth").click();
    CanvasRenderingContext2D.prototype.fillText = original;
    return drawn;
"""


@pytest.fixture(
    scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
)
def browser(request):
    started = Browser(request.param)
    yield started
    started.driver.quit()


@pytest.fixture
def page(browser):
    yield browser
    assert browser.errors() == []


def night(names=NAMES, rails=2):
    """On rail 0, the first host corrupts and the fifth is slow."""
    results = all_pairs(names, slow=names[4], corrupt=names[0], rails=rails)
    report(
        [host(name, rails) for name in names], results, [suspect(names[0], "data-corruption")], 1
    )


def view(page):
    """In one step, since the page may be redrawn meanwhile."""
    parts = "document.querySelectorAll('#filter, #status, #matches, [aria-pressed=true]')"
    text = "(each) => each.type == 'button' ? each.textContent : each.value"
    return page.script(f"return [...{parts}].map({text})")


def test_the_address_has_the_view_for_a_link_a_reload_and_back(page):
    night()
    page.open()
    whole = view(page)
    page.filter("gpu5 r0", "Passes")
    filtered = view(page)
    page.press("Bandwidth")
    page.all("#contents a")[-1].click()
    chosen = ["gpu5 r0", "pass warned", "18 of 380 results", "Bandwidth"]
    page.driver.refresh()
    assert view(page) == chosen
    address = page.driver.current_url
    page.driver.back()
    eventually(lambda: view(page) == filtered)
    page.driver.back()
    page.driver.back()
    eventually(lambda: view(page) == whole)
    page.driver.get("about:blank")
    page.driver.get(address)
    assert view(page) == chosen


def test_on_paper_each_title_has_its_map_and_the_lists_are_whole(page):
    names = [f"gpu{number:02}" for number in range(64)]
    results = [result(a, b, rail=r) for r in range(8) for a, b in zip(names, names[1:])]
    results[0] = result("gpu00", "gpu01", cause="data-corruption")
    report([host(name, 8) for name in names], results, status=1)
    page.open()
    Path("report.pdf").write_bytes(base64.b64decode(page.driver.print_page()))
    text = subprocess.check_output(["pdftotext", "-raw", "report.pdf", "-"], text=True)
    for sheet in text.split("\f"):
        assert sheet.count("Rail: r") == sheet.count("Nothing stands") + sheet.count("often dark")
    assert text.count("Rail: r") == 8 and "Show more" not in text
    assert "gpu62:mlx5_7:1 + gpu63:mlx5_7:1" in text


def test_the_first_screen_points_to_a_slow_port_and_an_odd_firmware(page):
    hosts = [host(name, 2) for name in NAMES]
    hosts[8]["ports"][1]["firmware"] = "28.36"
    report(hosts, all_pairs(NAMES, slow="gpu5", rails=2))
    page.open()
    assert page.texts("#standouts li") == [
        "gpu5:mlx5_0:1 has at best 45% of the median bandwidth in s/bw",
        "gpu9:mlx5_1:1 has Firmware 28.36, where most have 28.39",
    ]
    assert page.all("#standouts li")[-1].rect["y"] < 400
    page.press("gpu5:mlx5_0:1")
    assert "Most often dark: gpu5 (19)" in page.text("#maps")
    report([host(name, 2) for name in NAMES], all_pairs(NAMES, rails=2))
    page.open()
    assert not page.text("#standouts")


def test_two_bad_ports_of_a_rail_are_both_named(page):
    results = list(all_pairs(NAMES, corrupt="gpu1"))
    results += [result("gpu7", other, "s/more", cause="timeout") for other in NAMES[10:14]]
    report(map(host, NAMES), results, status=1)
    page.open()
    assert page.text("#maps figcaption") == "Most often dark: gpu1 (19), gpu7 (5)"


def test_long_names_that_differ_in_the_middle_get_labels_that_differ(page):
    names = [
        f"cluster-east-rack{rack}-node{node}-mgmt.example.org" for rack in "12" for node in "123"
    ]
    report(map(host, names), all_pairs(names))
    page.open()
    labels = {f"\u2026rack{rack}\u2026node{node}\u2026" for rack in "12" for node in "123"}
    assert labels < set(page.script(LABELS))


def test_the_keyboard_copies_a_command_and_steps_through_the_cases(page):
    speed = {"bandwidth_bps": 10**9}
    results = [result("a", "b", f"s/{name}", metrics=speed) for name in "xyz"]
    report(map(host, "abc"), [*results, result("a", "c", cause="timeout")], status=1)
    page.open()
    page.all("#causes .copyable button")[0].send_keys(Keys.ENTER)
    page.all("#filter")[0].send_keys(Keys.CONTROL, "v")
    assert page.all("#filter")[0].get_attribute("value") == "fabcheck run --only a+c"
    page.filter("")
    page.all("#map-Bandwidth")[0].send_keys(Keys.ENTER)
    page.keys(Keys.TAB, Keys.DOWN, Keys.DOWN)
    assert page.driver.switch_to.active_element.get_attribute("value") == "s/z"


def test_rows_wrap_in_a_narrow_window(page):
    night()
    Path("narrow.html").write_text('<iframe src="report.html#?filter=gpu5" width=400 height=800>')
    page.open("narrow.html")
    page.driver.switch_to.frame(0)
    assert page.script("return document.documentElement.scrollWidth") <= 400
    speeds = [each for each in page.all("#results summary span") if "Gb/s" in each.text]
    assert speeds and all(each.rect["x"] + each.rect["width"] <= 400 for each in speeds)
    page.driver.switch_to.default_content()


def test_the_filter_takes_tests_outcomes_and_sizes_and_narrows_the_hosts(page):
    results = list(all_pairs(NAMES, corrupt="gpu1", rails=2))
    results += [result("gpu2", "gpu3", "s/small", size=4096, test="ib_send_lat")]
    report([host(name, 2) for name in NAMES], results, status=1)
    page.open()
    for text, count in [("ib_write_bw", 380), ("failed", 19), ("4 KiB", 1), ("64KiB gpu2", 38)]:
        assert page.filter(text) == f"{count} of 381 results"
    page.filter("gpu17 mlx5_0")
    assert page.texts("#hosts td:first-child") == ["gpu17", "gpu17:mlx5_0:1"]


def test_typing_far_down_the_page_does_not_scroll_it(page):
    night()
    page.open()
    page.all("#contents a")[-1].click()
    top = "return Math.round(document.getElementById('hosts').getBoundingClientRect().top)"
    before = page.script(top)
    page.script("document.getElementById('filter').focus({preventScroll: true})")
    page.keys("gpu")
    eventually(lambda: "filter=gpu" in page.driver.current_url)
    assert page.script(top) == before


def test_figures_can_be_read_and_the_slowest_found(page):
    names = [f"gpu{number}" for number in range(50)]
    results = list(all_pairs(names))
    results[700]["metrics"]["bandwidth_bps"] = 123_456_000_000
    results[700]["id"] += "#2"
    for size in [8, 16]:
        speed = {"bandwidth_bps": size * 1_111_100_000}
        results.append(result("gpu1", "gpu2", f"s/sweep[size={size}]", size=size, metrics=speed))
    report(map(host, names), results)
    page.open()
    page.all("#curves summary")[0].click()
    assert page.texts("#curves tbody tr")[1] == "16 B" + " 17.778 Gb/s" * 3
    Select(page.all("#menu-Order")[0]).select_by_visible_text("Slowest for its case first")
    page.all("#results summary")[0].click()
    assert results[700]["id"] in page.text("#results dl") and "123.46 Gb/s" in page.text(
        "#results dl"
    )


def test_a_suspects_retests_have_a_map(page):
    def retest(other):
        ends = [end | {"rail": "r0"} for end in ports(["gpu1", other])]
        return {"between": ends, "trials": 2, "failures": 2}

    named = suspect("gpu1", "timeout", retests=[retest(other) for other in NAMES[2:5]])
    report(map(host, NAMES), [result("gpu1", "gpu2", cause="timeout")], [named], status=1)
    page.open()
    page.press("Retests")
    assert page.texts("#maps figure") == ["Rail: r0\nMost often dark: gpu1 (3)"]
    assert [column for column, value in enumerate(page.lightness(0, 20, row=0)) if value] == [
        2,
        3,
        4,
    ]


def test_a_latency_that_doubled_is_100_percent_longer(page):
    doubled = result("a", "b", metrics={"latency_p50_ns": 2000}, baseline={"latency_p50_ns": 1000})
    report(map(host, "ab"), [doubled])
    page.open()
    assert set(page.texts("#baseline mark")) == {"100.0% longer"}

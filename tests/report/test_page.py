"""The page in headless Chromium: it draws, makes no request, answers clicks, and runs no data."""

# suite: services
# modes: default

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

from report import document
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

PIPELINES = Path(os.environ["SOURCE"], "pipelines")
HOSTILE = """</script><!--<script>window.ran=1</script><img src=x onerror='ran=1'>"&lt;`@@DATA@@"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
           --disable-component-update --disable-sync"""
HEADER = ["id", "amount", "currency", HOSTILE]
PAYMENTS = {
    "pipeline": HOSTILE,
    "params": {"note": HOSTILE, "broken": "no"},
    "tables": {
        "bronze.payments": {"stages": [{"read_csv": {"path": "*.csv"}}, "append"]},
        "silver.payments": {
            "description": HOSTILE,
            "grain": ["id"],
            "conserve": {"sum": "amount", "by": ["currency"]},
            "measures": {
                "owed": {"sql": "-sum(amount)", "format": "<b>#,##0.0"},
                "share": {"sql": "count(*) / 4.8", "format": "0%"},
            },
            "stages": [
                {"read": {"table": "bronze.payments", "rows": "new"}},
                {"cast": {"columns": {"amount": "decimal(22,2)"}}},
                {"expect": {"negative": "amount >= 0"}},
                {"dedupe": {"key": ["id"]}},
                {"merge": {"key": ["id"]}},
            ],
        },
        "gold.numbers": {
            "stages": [
                {
                    "sql": "SELECT CAST(if(:broken = 'yes', currency, '1') AS int) AS n "
                    "FROM silver.payments"
                },
                "overwrite",
            ]
        },
    },
    "checks": {HOSTILE: {"action": "warn", "condition": "1 = 2"}},
    "report": {
        "figures": {
            "Total": "SELECT sum(amount) FROM silver.payments",
            HOSTILE: {"unit": HOSTILE, "sql": "SELECT min(currency) FROM silver.payments"},
            "Owed": "SELECT MEASURE(owed) FROM silver.payments",
            "Share": "SELECT MEASURE(share) AS s FROM silver.payments",
        },
        "charts": {
            "By id": {
                "description": HOSTILE,
                "per": "currency",
                "sql": "SELECT currency, id, amount FROM silver.payments ORDER BY id",
            },
            "Repeats": "SELECT 'x', amount FROM silver.payments WHERE amount < 100 ORDER BY 2",
        },
        "tables": {"All": "SELECT * FROM silver.payments ORDER BY id"},
    },
}


def ingot(*arguments, status=0):
    done = subprocess.run(["ingot", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def find(selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def text(selector):
    return find(selector)[0].get_property("textContent")


def card(title):
    return browser.find_element(
        By.XPATH, f"//h3[.='{title}']/ancestor::div[contains(@class,'card')][1]"
    )


def cells(holder):
    script = """return [...arguments[0].querySelectorAll('tbody tr')]
                  .map(row => [...row.cells].map(cell => cell.textContent))"""
    return browser.execute_script(script, holder)


def click(node):
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", node)
    node.click()


def press(label, within=""):
    click(browser.find_element(By.XPATH, f"{within}//button[.='{label}']"))


def choose(holder, index):
    Select(holder.find_element(By.TAG_NAME, "select")).select_by_index(index)


def part(title):
    return browser.find_element(By.XPATH, f"//dialog//h3[.='{title}']/following-sibling::*[1]")


def nodes():
    script = "return [...document.querySelectorAll('.node')].map(node => node.title.split(':')[0])"
    return sorted(browser.execute_script(script))


def settle():
    drawn = """const painted = canvas => Chart.getChart(canvas) && canvas.width > 100
                 && canvas.toDataURL() !== canvas.cloneNode().toDataURL();
               return [...document.querySelectorAll('canvas')].every(painted)
                 && !document.querySelector('.flow:empty, .graph path:not([d])')"""
    WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(drawn))


def drawn(title):
    settle()
    script = """const {data} = Chart.getChart(arguments[0].querySelector('canvas'));
                return [data.labels, ...data.datasets.map(series => series.data)]"""
    return browser.execute_script(script, card(title))


def figures(section):
    shown = find(f"#{section} .figure")
    return [[one.text for one in each.find_elements(By.TAG_NAME, "strong")] for each in shown]


def resize(width):
    metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def visit(path, width=1400):
    resize(width)
    browser.get_log("performance")
    browser.get(Path(path).resolve().as_uri())
    settle()


def assert_quiet():
    settle()
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
    ]
    assert [url for url in requests if url != "data:,"] == [browser.current_url], requests
    assert browser.execute_script("return window.ran") is None
    assert not find("img") and len(find("script")) == 2
    spill = "const page = document.documentElement; return page.scrollWidth - page.clientWidth"
    assert browser.execute_script(spill) == 0


def load(name, *rows):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])
    ingot("run", "pipeline.yaml")


def test_figures_are_exact_and_hostile_text_stays_text():
    Path("pipeline.yaml").write_text(json.dumps(PAYMENTS, indent=1))
    load("first.csv", ["a", "12345678901234567.89", "__proto__", HOSTILE])
    load(
        "<img src=x>.csv",
        ["b", "1.00", HOSTILE, "x"],
        ["b", "2.00", HOSTILE, "x"],
        ["c", "-4.00", HOSTILE, "x"],
        ["d", "8.02", HOSTILE, None],
        ["e", "-16.00", HOSTILE, "x"],
    )
    ingot("run", "pipeline.yaml", "--set", "broken=yes", status=1)
    ingot("report", "--rows", "-o", "payments.html")
    visit("payments.html")
    assert figures("figures") == [
        ["12,345,678,901,234,577.91"],
        [HOSTILE],
        ["-<b>12,345,678,901,234,577.9"],
        ["63%"],
    ]
    assert text("h1") == HOSTILE and HOSTILE in browser.title
    assert cells(card("All"))[0][:4] == ["a", "12,345,678,901,234,567.89", "__proto__", HOSTILE]
    assert cells(card("Checks"))[0][:2] == [HOSTILE, "warning"]
    assert drawn("Repeats") == [["x", "x"], [2, 8.02]]
    Select(card("By id").find_element(By.TAG_NAME, "select")).select_by_index(1)
    assert drawn("By id") == [["b", "d"], [2, 8.02]]


def test_exact_figures_are_those_of_the_chosen_currency():
    click(card("By id").find_element(By.TAG_NAME, "summary"))
    WebDriverWait(browser, 60, 0.05).until(lambda _: cells(card("By id")))
    assert [row[1:] for row in cells(card("By id"))] == [["b", "2.00"], ["d", "8.02"]]
    choose(card("By id"), 0)
    assert cells(card("By id")) == [["__proto__", "a", "12,345,678,901,234,567.89"]]


def test_quality_is_that_of_the_chosen_run():
    # Of five rows two are rejected and one superseded; one of the eight values written is NULL.
    assert figures("quality") == [["5"], ["60.00%"], ["20.00%"], ["12.50%"]]
    quoted = '"' + HOSTILE.replace('"', '""') + '"'
    assert cells(card("Money ledger")) == [
        ["silver.paymentsamount", quoted, "-8.98", "10.02", "-20.00", "1.00", "0.00", "0.00"]
    ]
    assert cells(card("Rejections by rule")) == [["negativesilver.payments", "rejects", "2", "2"]]
    assert drawn("Rates over runs") == [["#1", "#2"], [0, 40], [0, 20], [0, 12.5]]
    assert drawn("Rejections over runs") == [["#1", "#2"], [0, 2]]
    flow = [node.text for node in find(".flow text")]
    assert flow == ["silver.payments 5", "written 2", "superseded 1", "quarantined 2"], flow
    Select(find("#quality select")[0]).select_by_index(1)
    assert figures("quality") == [["1"], ["100%"], ["0%"], ["0%"]]


def test_a_click_shows_a_table():
    titles = [node.get_attribute("title") for node in find(".node")]
    assert titles[1:] == ["silver.payments: unchanged", "gold.numbers: failed"], titles
    assert len(find(".graph path")) == 2
    click(find(".node")[1])
    columns, rejections, versions, records = map(cells, find("dialog table"))
    assert rejections == [["negative", "2"]]
    assert text("dialog p") == HOSTILE and "Grainid" in text("dialog .facts")
    assert columns[3] == [HOSTILE, "string", "33.33%", f"bronze.payments.{HOSTILE}"], columns
    assert [(row[0], row[-1]) for row in versions] == [("2", "3"), ("1", "1")]
    assert records[0][3] == HOSTILE
    stages = [node.text for node in find(".stages b")]
    assert stages == ["read", "cast", "expect", "dedupe", "merge"]
    click(browser.find_element(By.XPATH, "//dialog//button[.='silver.payments_quarantine']"))
    assert [row[0] for row in cells(find("dialog table")[-1])] == ["c", "e"]
    click(find(".close")[0])
    assert not find("dialog[open]")


def test_runs_show_their_errors_and_stages():
    assert [row[1] for row in cells(find(".run-list")[0])] == ["failed", "published", "published"]
    assert "failed" in text(".alert.bad") and "gold.numbers failed" in text("#runs .cards")
    assert "__proto__" in text("#runs .error") or HOSTILE[:30] in text("#runs .error")
    click(find(".run-list tbody tr")[1])
    assert not find("#runs .error") and cells(card("Files read"))[0][0] == "<img src=x>.csv"
    assert drawn("Timeline")[0] == ["bronze.payments", "silver.payments", "gold.numbers"]
    canvas = card("Timeline").find_element(By.TAG_NAME, "canvas")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
    Select(card("Stages").find_element(By.TAG_NAME, "select")).select_by_index(0)
    ActionChains(browser).move_to_element_with_offset(canvas, 60, 12).click().perform()
    WebDriverWait(browser, 60, 0.05).until(lambda _: "silver.payments" in text(".stage-times"))
    assert ["expect", "5", "3"] in [row[:3] for row in cells(card("Stages"))]
    for summary in find("summary"):
        click(summary)
    assert "Permission is hereby granted" in find("footer pre")[0].text
    resize(360)
    fitted = "return [...document.querySelectorAll('canvas')].every(one => one.clientWidth < 360)"
    WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(fitted))
    assert_quiet()


def test_the_policy_refuses_what_the_page_did_not_bring():
    browser.execute_script(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}));"
        "new Image().src = 'beside.png'"
    )
    assert browser.execute_script("return window.ran") is None
    refusals = []
    WebDriverWait(browser, 60, 0.05).until(
        lambda _: refusals.extend(browser.get_log("browser")) or len(refusals) >= 2
    )
    assert all("Content Security Policy" in entry["message"] for entry in refusals), refusals


def test_our_pipelines_wide_and_narrow():
    for name, width in (("bank", 1400), ("sales", 390), ("lakehouse", 390)):
        ingot("run", PIPELINES / name, "--lake", name)
        ingot("report", "-o", f"{name}.html", "--lake", name)
        visit(f"{name}.html", width)
        assert len(find("#figures canvas")) == 4 and not find(".error")
        opened = """return [...document.querySelectorAll('.node')].filter(node => {
                      node.click();
                      return document.querySelector('dialog .stages');
                    }).length"""
        listed = subprocess.check_output(["ingot", "check", PIPELINES / name, "--format=json"])
        assert browser.execute_script(opened) == len(json.loads(listed)["tables"])
        assert_quiet()


def test_a_lake_whose_only_run_failed():
    ingot("run", "pipeline.yaml", "--set", "broken=yes", "--lake", "failed", status=1)
    ingot("report", "-o", "failed.html", "--lake", "failed")
    visit("failed.html")
    statuses = [node.get_attribute("title").split(": ")[1] for node in find(".node")]
    assert statuses == ["not published", "not published", "failed"], statuses
    click(find(".node")[2])
    assert "Never published" in text("dialog") and "--rows" in text("dialog .error")
    assert_quiet()


TOTALS = f"SELECT shop, sum(amount) AS total -- {HOSTILE}\nFROM silver.large GROUP BY 1"
SHOP = {
    "pipeline": "shop",
    "params": {"open": "yes"},
    "tables": {
        "bronze.sales": {"stages": [{"read_csv": "tills/*.csv"}, "append"]},
        "silver.sales": {
            "columns": {
                "id": {"description": HOSTILE, "unique": True},
                "shop": {"values": ["a", HOSTILE], "action": "warn"},
            },
            "stages": [
                {"read": {"table": "bronze.sales", "rows": "new"}},
                {"cast": {"columns": {"id": "int", "amount": "int"}}},
                {"expect": {"negative": "amount >= 0", "nameless": "shop IS NOT NULL"}},
                "append",
            ],
        },
        "silver.large": {
            "view": True,
            "description": "Over 1",
            "stages": [{"sql": "SELECT * FROM silver.sales WHERE amount > 1"}],
        },
        "gold.shops": {"stages": [{"sql": TOTALS}, "overwrite"]},
    },
    "checks": {"open": ":open = 'yes'"},
}


def shop(*arguments, status=0):
    ingot(*arguments, "--lake", "shop", status=status)


def visit_shop(width=1400):
    shop("report", "-o", "shop.html")
    visit("shop.html", width)


def test_the_ledger_of_an_aggregate_balances():
    Path("shop.yaml").write_text(json.dumps(SHOP, indent=1))
    Path("tills").mkdir()
    Path("tills/1.csv").write_text("id,shop,amount\n1,a,1\n2,a,2\n3,a,3\n4,b,4\n5,b,-5\n6,,-6\n")
    shop("run", "shop.yaml", "--set", "open=no", status=1)
    shop("run", "shop.yaml")
    Path("tills/2.csv").write_text("id,shop,amount\n7,b,7\n8,b,8\n")
    shop("run", "shop.yaml")
    visit_shop()
    titles = [node.text for node in card("Row ledger").find_elements(By.TAG_NAME, "th")]
    line = dict(zip(titles[:10], cells(card("Row ledger"))[2]))
    counted = {"Table": "gold.shops", "Read": "2", "Carried": "2", "Written": "2", "Folded": "2"}
    assert line == dict.fromkeys(titles[:10], "0") | counted and "Difference" in line, line
    choose(find("#quality")[0], 1)
    assert cells(card("Row ledger"))[2][1:10] == ["4", "0", "0", "2", "0", "0", "1", "1", "0"]


def test_a_second_try_counts_no_row_twice():
    runs = [(row[1], *row[7:9]) for row in cells(find(".run-list")[0])]
    assert runs == [("published", "2", "0"), ("published", "6", "2"), ("failed", "–", "–")], runs
    shop("run", "shop.yaml", "--force")
    visit_shop()
    assert [row[2:] for row in cells(card("Rejections by rule"))] == [["2", "2"], ["1", "1"]]
    assert drawn("Rejections over runs")[0] == ["#2", "#3", "#4*"]


def test_a_run_names_its_slowest_table():
    built = [one for one in document.read("shop.html")["runs"][0]["tables"] if one.get("read")]
    slowest = max(built, key=lambda entry: entry["ended"] - entry["started"])
    assert f"Slowest table{slowest['name']}, " in text("#runs .cards .facts")


def test_a_last_run_with_no_rows_is_shown():
    shop("run", "shop.yaml")
    visit_shop()
    runs = Select(find("#quality select")[0])
    assert runs.first_selected_option.text.startswith("#5 ") and figures("quality")[0] == ["0"]
    assert "read no rows" in text("#quality .selection") and len(cells(card("Checks"))) == 3
    press("Show the last one that did")
    assert runs.first_selected_option.text.startswith("#4 ") and figures("quality")[0] == ["8"]


def test_a_panel_has_descriptions_tests_rejections_and_sql():
    press("silver.sales")
    ids, shops = cells(part("Columns"))[:2]
    assert (ids[0], ids[3]) == (f"id{HOSTILE}", "unique passed"), ids
    assert HOSTILE in shops[3] and shops[3].endswith("] warning"), shops
    assert cells(part("Rejections by rule")) == [["negative", "2"], ["nameless", "1"]]
    press("silver.large", "//dialog")
    assert text("dialog h2") == "silver.large view" and text("dialog p") == "Over 1"
    assert cells(part("Columns"))[0][:2] == [f"id{HOSTILE}", "int"]
    press("gold.shops", "//dialog")
    assert part("SQL").text == TOTALS
    assert_quiet()


def test_the_top_tells_of_changes_since_the_run():
    assert not find(".changes") and "before" not in text("header")
    shop("sql", "UPDATE silver.sales SET amount = 9 WHERE id < 3")
    shop("restore", "gold.shops", "--version", "1")
    shop("run", "shop.yaml", "--set", "open=no", status=1)
    shop("report", "-o", "shop.html", "--runs", "1")
    visit("shop.html")
    restored, updated = cells(find(".changes")[0])
    assert restored[:2] == ["gold.shops", "restored to commit 2"], restored
    assert updated[:2] + updated[4:] == ["silver.sales", "update", "6", "0", "2", "0"], updated
    shop("run", "shop.yaml")
    visit_shop()
    assert not find(".changes")
    shop("sql", "DELETE FROM silver.sales WHERE id = 1")
    visit_shop(360)
    assert "2 of 3 passed, before the changes" in text("header")
    assert "1 table changed by hand" in text("header") and "predate" in text(".changes")


def test_a_pending_check_keeps_the_warning_and_a_clone_says_what_it_is():
    tables = {
        "a.t": {"stages": [{"sql": "SELECT 1 AS k, 5 AS n"}, {"merge": {"key": ["k"]}}]},
        "b.sum": {"stages": [{"sql": "SELECT sum(n) AS n FROM a.t"}, "overwrite"]},
        "c.other": {"stages": [{"sql": "SELECT 1 AS k"}, "overwrite"]},
    }
    checks = {"ties": "(SELECT n FROM b.sum) = (SELECT sum(n) FROM a.t)"}
    Path("ties.yaml").write_text(json.dumps({"tables": tables, "checks": checks}, indent=1))
    ingot("run", "ties.yaml", "--lake", "ties")
    ingot("sql", "--lake", "ties", "UPDATE a.t SET n = 6")
    ingot("run", "ties.yaml", "--lake", "ties", "--select", "c.other")
    assert not find(".clone")
    ingot("clone", "ties", "copy")
    ingot("report", "-o", "copy.html", "--lake", "copy")
    visit("copy.html")
    assert "1 table changed by hand" in text("header") and "is a clone" in text(".clone")
    visit_shop(360)


def test_no_table_is_cut_off_on_a_phone():
    whole = """return [...document.querySelectorAll('.grid')]
                 .every(grid => grid.scrollWidth <= grid.clientWidth)"""
    choose(find("#quality")[0], 2)
    press("silver.sales")
    WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(whole))
    title = "return getComputedStyle(arguments[0].querySelectorAll('td')[8], ':before').content"
    assert browser.execute_script(title, card("Row ledger")) == '"Folded"'
    assert_quiet()


def test_hundreds_of_tables_are_searched_and_seen_by_neighbours():
    queries = {f"a.t{n}": f"SELECT {n} AS n" for n in range(70)}
    queries |= {f"b.t{n}": f"SELECT n FROM a.t{n} UNION ALL SELECT n FROM a.t0" for n in range(70)}
    queries |= {f"c.t{n}": f"SELECT n AS of_{n}_b FROM b.t{n}" for n in range(70)}
    tables = {name: {"stages": [{"sql": sql}, "overwrite"]} for name, sql in queries.items()}
    Path("many.yaml").write_text(json.dumps({"tables": tables}, indent=1))
    ingot("run", "many.yaml", "--lake", "many")
    ingot("report", "-o", "many.html", "--lake", "many")
    visit("many.html")
    assert len(nodes()) == 210 and len(drawn("Timeline")[0]) == 50
    for words, found in ("T42", ["a.t42", "b.t42", "c.t42"]), ("of_7_b", ["c.t7"]), ("?", []):
        find("#tables input")[0].clear()
        find("#tables input")[0].send_keys(words)
        assert nodes() == found, nodes()
    press("Show all tables")
    click(find(".node[title^='c.t42:']")[0])
    press("Show its neighbours")
    assert nodes() == ["b.t42", "c.t42"] and not find("dialog[open]")
    press("Show its lineage")
    assert nodes() == ["a.t0", "a.t42", "b.t42", "c.t42"] and len(find(".graph path")) == 3
    assert_quiet()


# The tests of one page follow on from one another.
with start_browser() as browser:
    for test in [value for name, value in globals().items() if name.startswith("test_")]:
        test()

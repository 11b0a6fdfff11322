"""`kb serve`, and its pages in headless Chromium."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from conftest import SAMPLE
from playwright.sync_api import expect, sync_playwright
from test_web_pages import add_vectors

import kb

SCRIPT = "<script>document.title='ran'</script>"
IMAGE = "<img src=x onerror=document.title='ran'>"
# Without these, Chromium calls home at every start.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PAGES = [
    "",
    "/top",
    "/event?event=leak&where.site=Leeds",
    "/event?event=shut+down",
    f"/event?event={'x' * 300}",
    "/event?event=leak+or+crack&by=site&depth=3",
    "/search?text=corrosion",
    "/pair",
    "/pair?cause=corrosion&effect=leak",
    "/sentences?cause=Corrosion+and+frost&effect=A+leak+shut+down+the+boiler,+plant+and+press",
]


@contextmanager
def serving(*options, cwd=None):
    command = [sys.executable, "-m", "kb", "serve", "--port", "0", *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=cwd, text=True, **pipes) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


def narrow(page, column, *values, **typed):
    """Open a column's filter, tick the values, fill the fields, and send it."""
    page.locator(".filters summary", has_text=f"{column}:").click()
    form = page.get_by_role("form", name=column, exact=True)
    for value in values:
        form.get_by_label(value, exact=True).check()
    for label, text in typed.items():
        form.get_by_role("textbox", name=label).fill(text)
    with page.expect_navigation():
        form.get_by_role("button", name="Narrow").click()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    row = {"id": IMAGE, "site": IMAGE, "text": f"Corrosion caused a leak in {SCRIPT} {'w' * 90}."}
    (folder / "markup.jsonl").write_text(json.dumps(row))
    sources = [SAMPLE, folder / "markup.jsonl"]
    kb.build(sources, folder / "reports.db", keep_columns="site")
    add_vectors(folder / "reports.db")
    with serving("--db", folder / "reports.db") as (_, address):
        yield address


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        end = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        end("The browser tests need `chromium` on the PATH.")
    with sync_playwright() as playwright:
        # Users' browsers keep whole pages for Back.
        yield playwright.chromium.launch(
            executable_path=chromium,
            args=FLAGS,
            ignore_default_args=["--disable-back-forward-cache"],
        )


@pytest.fixture
def page(browser, url):
    """Fails the test if a script breaks, anything is blocked, or a request goes elsewhere."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
    page.goto(url)
    yield page
    page.close()
    assert not faults


def test_a_walk_from_search_to_evidence_where_markup_stays_text(page):
    page.get_by_role("combobox", name="Search for an event").press_sequentially("leaki")
    page.get_by_role("option", name="leak", exact=True).click()
    expect(page.locator("h1")).to_have_text("leak")
    page.get_by_role("list", name="Causes").get_by_text("corrosion").click()
    expect(page.locator("h1")).to_have_text("corrosion → leak")
    expect(page.locator("#asserted li mark.cause").first).to_have_text("Corrosion")
    expect(page.locator("#asserted")).to_contain_text(SCRIPT)

    narrow(page, "site", IMAGE)
    expect(page.locator("#asserted li")).to_have_count(1)
    expect(page.locator("#asserted .origin")).to_contain_text(f"site: {IMAGE}")
    expect(page.locator("main script, main img")).to_have_count(0)
    expect(page).to_have_title("corrosion → leak · reports")


def test_the_same_walk_by_keyboard_alone(page):
    page.keyboard.press("/")
    page.keyboard.type("shutting d")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["shut down"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("shut down")
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(".fan a:focus").count():
            break
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("leak → shut down")
    expect(page.locator("#asserted blockquote").first).to_be_visible()


def test_a_link_is_checked_from_the_home_page_and_tables_are_one_click_away(page):
    page.get_by_role("combobox", name="Cause").fill("vibr")
    page.get_by_role("option", name="vibration").click()
    page.keyboard.type("cracks")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("vibration → crack")
    page.get_by_role("link", name="Tables & SQL").click()
    page.get_by_role("link", name="statements", exact=True).click()
    expect(page.locator("table")).to_contain_text(SCRIPT)


def test_a_band_of_the_picture_leads_to_its_pair(page, url):
    page.goto(f"{url}-/kb/reports/event?event=ice")
    page.locator(".fan.effects path").first.click()
    expect(page.locator("h1")).to_have_text("ice → slip")


def test_an_estimate_arrives_by_itself(page, url):
    page.goto(f"{url}-/kb/reports/pair?cause=vibration&effect=leak")
    expect(page.locator("#estimate")).to_contain_text("The nearest pairs")


def test_every_page_fits_a_small_phone(page, url):
    page.set_viewport_size({"width": 320, "height": 640})
    for path in PAGES:
        page.goto(f"{url}-/kb/reports{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path


def test_it_serves_this_machine_alone(url):
    assert url.startswith("http://127.0.0.1:")
    for host, status in (("localhost:8001", 200), ("[::1]", 200), ("elsewhere.test", 403)):
        response = httpx.get(f"{url}reports.json", headers={"host": host}, trust_env=False)
        assert response.status_code == status


@pytest.mark.skipif(sys.platform == "win32", reason="Sends SIGINT")
def test_with_no_file_it_serves_the_starter_and_stops_quietly(tmp_path):
    with (
        serving(cwd=tmp_path) as (server, address),
        httpx.Client(base_url=address, trust_env=False) as client,
    ):
        answer = client.get("-/kb/starter/pair?cause=Tired&effect=gave+up")
        assert "The text reports this" in answer.text and "holds no sentences" in answer.text
        assert client.get("robots.txt").status_code == 404
        server.send_signal(signal.SIGINT)
        out, err = server.communicate(timeout=30)
    assert server.returncode == 0 and "bundled starter" in err and "Traceback" not in out + err


def test_a_busy_port_is_named(cli, sample_db):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        code, out, err = cli("serve", "--db", sample_db, "--port", port)
    assert (code, out) == (1, "") and f"Port {port} is busy" in err and "--port" in err


def test_another_kind_of_file_is_refused(cli, tmp_path):
    (tmp_path / "notes.db").write_text("Not a database at all.")
    code, _, err = cli("serve", "--db", "notes.db", "--port", 0)
    assert code == 1 and "not a kb file" in err

import os
import shutil

import pytest
from selenium import webdriver

from support.extending import enable, served
from support.rigs import wait_for

QUIET_FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)
MARKUP = "<img src=x onerror=alert(1)> Street"


@pytest.fixture
def browser(tmp_path):
    options = webdriver.ChromeOptions()
    options.binary_location, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert driver, "install chromium and chromium-driver"
    as_root = ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in (*QUIET_FLAGS.split(), *as_root, f"user-data-dir={tmp_path / 'profile'}", "window-size=900,1000"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def texts(browser, selector):
    return browser.execute_script("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector)


def sees(browser, selector, text):
    wait_for(lambda: any(text in each for each in texts(browser, selector)), f"{text!r} in {selector}")


def send(browser, text):
    browser.find_element("id", "text").send_keys(text + "\n")


def click(browser, label):
    sees(browser, ".verdict button", label)
    browser.find_element("xpath", f"//button[.='{label}']").click()


def test_the_page_shows_steps_takes_approvals_and_survives_a_restart(browser, home, tmp_path, cli):
    enable(home, "support")
    with served() as api:
        browser.get(api.url)
        sees(browser, "#status", "No token")
        browser.get(api.link)
        sees(browser, "#status", "Connected")
        assert api.token not in browser.current_url

        send(browser, "where is order 1002")
        sees(browser, ".answer", "Ticket #1")
        assert texts(browser, ".step .step > b") == ["order_find", "shipment_find", "order_chase"]

        send(browser, f"change the address of order 1003 to {MARKUP}")
        sees(browser, ".step[data-state=waiting] .args", MARKUP)
        assert texts(browser, "img") == []
        browser.save_screenshot(tmp_path / "page.png")
        click(browser, "Deny")
        sees(browser, ".step[data-state=denied]", "order_change_address")

        send(browser, "remember that my locker is number 4417")
        sees(browser, ".answer", "4417")
        send(browser, "forget my locker number")
        click(browser, "Approve")
        wait_for(lambda: "locker" not in texts(browser, "body")[0], "the forgotten text to go")

        send(browser, "refund order 1003")
        sees(browser, ".verdict", "Approve")
    sees(browser, "#status", "Reconnecting")
    with served(port=api.url.rpartition(":")[2]):
        wait_for(lambda: texts(browser, "h2") == ["refund order 1003"], "the approval to be shown again")
        click(browser, "Approve")
        sees(browser, ".answer", "Refund request #2")
        assert texts(browser, ".verdict") == []

        cli("ask", "refund order 1002")
        browser.refresh()
        sees(browser, ".step[data-state=waiting] .args", "39.00")

import os
import shutil
import threading

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains

from assistant.agent.turn import MAX_INSTRUCTION_CHARACTERS
from support.chat_server import Raw, Status, call
from support.extending import enable, served
from support.rigs import wait_for

QUIET_FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)
MARKUP = "<img src=x onerror=alert(1)> Street"
TASK = "please sort out the usual business"
TOOLS = """
import asyncio
from assistant import Context, Result, tool

@tool(effect="read")
def handbook(): return Result("25 days.", sources=["/docs/handbook.pdf # page 3"])

@tool(phrases=["grind away"], background=True)
async def grind(context: Context):
    context.progress("Grinding", 1, 4)
    await asyncio.sleep(900)
"""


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


def open_page(browser, api):
    browser.get(api.link)
    sees(browser, "#status", "Connected")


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
        sees(browser, ".notice", "restarted")
        assert [each[:14] for each in texts(browser, "h2")] == ["where is order", "change the add", "refund order 1"]
        click(browser, "Approve")
        sees(browser, ".answer", "Refund request #2")
        assert texts(browser, ".verdict") == []

        cli("ask", "refund order 1002")
        browser.refresh()
        sees(browser, ".step[data-state=waiting] .args", "39.00")
        cli("ask", "yes")
        sees(browser, ".answer", "Refund request #3")
        assert texts(browser, ".verdict") == []


def test_an_empty_page_teaches_and_keeps_the_api_s_wording_to_itself(browser, home):
    with served() as api:
        browser.get(api.url)
        send(browser, "hello")
        sees(browser, ".error", "open the link")
        open_page(browser, api)
        first, *others = texts(browser, "#welcome button")
        browser.find_element("css selector", "#welcome button").click()
        sees(browser, "h2", first)
        for example in others:
            events = api.client.post("/v1/instructions", json={"text": example, "wait": True}).json()["events"]
            assert events[-1]["outcome"] == "done"
        sees(browser, ".answer", "12")
        assert not browser.find_element("id", "welcome").is_displayed()

        browser.execute_script("text.value = 'a'.repeat(arguments[0])", MAX_INSTRUCTION_CHARACTERS)
        send(browser, "a")
        sees(browser, ".error", f"at most {MAX_INSTRUCTION_CHARACTERS:,} characters")
        assert len(browser.find_element("id", "text").get_property("value")) == MAX_INSTRUCTION_CHARACTERS + 1
        browser.find_element("id", "text").clear()

        for number in range(8):
            send(browser, f"what is {number} times 111")
        sees(browser, ".answer", "777")
        send(browser, "set a timer for one second")
        browser.execute_script("log.scrollTop = 0")
        sees(browser, "#alerts", "imer")
        assert browser.execute_script("return ringing.getBoundingClientRect().bottom") < 200
        assert "imer" in browser.title
        browser.find_element("id", "dismiss").click()
        assert (browser.find_element("id", "ringing").is_displayed(), browser.title) == (False, "Assistant")


def test_an_approval_is_answered_once_and_told_once(browser, chat):
    chat.will(call("shell", command="echo one two"), "It printed two words.", call("shell", command="echo again"))
    chat.will("I have cleared nothing.", call("shell", command="echo stopped"))
    with served() as api:
        open_page(browser, api)
        send(browser, TASK)
        sees(browser, ".verdict", "Approve")
        ActionChains(browser).double_click(browser.find_element("css selector", ".verdict .primary")).perform()
        sees(browser, ".answer", "two words")
        assert texts(browser, ".error") == []
        assert browser.switch_to.active_element.get_attribute("id") == "text"
        assert "monospace" in browser.find_element("css selector", ".result").value_of_css_property("font-family")
        assert "No action taken" not in texts(browser, "body")[0]

        send(browser, TASK)
        click(browser, "Deny")
        sees(browser, ".answer", "Not done")
        assert texts(browser, ".run")[-1].count("denied") == 1
        assert "Stopped" not in texts(browser, ".run")[-1]

        send(browser, TASK)
        sees(browser, ".verdict", "Approve")
        browser.find_element("id", "stop").click()
        wait_for(lambda: not texts(browser, ".verdict"), "the approval to be withdrawn")
        assert api.client.get("/v1/approvals").json() == []


def test_a_chat_model_s_work_is_seen_as_it_happens_and_after_a_crash(browser, chat, home, cli, tmp_path):
    (home / "tools").mkdir(parents=True)
    (home / "tools" / "trial.py").write_text(TOOLS)
    chat.will(Raw([{"content": "It begins. And"}, go_on := threading.Event(), {"content": " it ends."}]))
    chat.will([call("handbook"), call("clock")], "Leave is 25 days.", Status(401))
    with served() as api:
        open_page(browser, api)
        send(browser, TASK)
        sees(browser, ".draft", "It begins.")
        go_on.set()
        sees(browser, ".outcome", "No action taken")
        assert (texts(browser, ".answer"), texts(browser, ".draft")) == (["It begins. And it ends."], [])

        send(browser, TASK)
        sees(browser, ".sources", "Source: /docs/handbook.pdf # page 3")
        sees(browser, ".plan", "handbook() → clock()")

        send(browser, "zorble, my aunt is called Zelda")
        sees(browser, ".error", "refused the key")
        cli("ask", "-", input="remember that my aunt is called Zelda\nforget my aunt\nyes\n")
        wait_for(lambda: "Zelda" not in texts(browser, "body")[0], "the card that ran no step to go")

        send(browser, "grind away")
        sees(browser, ".state", "Grinding 25%")
        browser.save_screenshot(tmp_path / "page.png")
        api.process.kill()
    with served(port=api.url.rpartition(":")[2]):
        sees(browser, ".result", "Its outcome is unknown")
        sees(browser, ".answer", "assistant trace resume")
        sees(browser, ".sources", "handbook.pdf")

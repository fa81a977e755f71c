"""report.html in headless Chromium, or in Firefox."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.ui import Select

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,900
    --hide-scrollbars"""
# The lightness of each cell in a host's row.
ROW = """
    const [canvas, hosts, row] = arguments, pen = canvas.getContext("2d");
    const top = pen.getImageData(0, canvas.height - 8, canvas.width, 1).data;
    const margin = top.findIndex((value, index) => index % 4 == 3 && value) / 4 + 0.25;
    const side = (canvas.width - 6 - margin) / hosts;
    return Array.from({length: hosts}, (_, column) => {
        const [x, y] = [column, row].map((line) => margin + line * side);
        const [r, g, b, a] = pen.getImageData(x, y, 1, 1).data;
        return a ? (0.2126 * r + 0.7152 * g + 0.0722 * b) / 255 : null;
    });
"""


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = str(Path(shutil.which("firefox")).resolve())
    for flag in ["--headless", "--width=1280", "--height=900"]:
        options.add_argument(flag)
    options.set_preference("network.dns.disabled", True)
    options.set_preference("general.smoothScroll", False)
    service = FirefoxService(shutil.which("geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


class Browser:
    def __init__(self, name="chromium"):
        self.is_firefox = name == "firefox"
        if self.is_firefox:
            self.driver = start_firefox()
            return
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )

    def open(self, path="report.html", scripts=True):
        if not self.is_firefox:
            disabled = {"value": not scripts}
            self.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", disabled)
        self.driver.get("about:blank")
        self.driver.get(Path(path).resolve().as_uri())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of those that can be seen."""
        return [each.text for each in self.all(selector) if each.is_displayed()]

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def press(self, label):
        button = self.driver.find_element(
            By.XPATH, f"//button[starts-with(., '{label}')][not(@hidden)]"
        )
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", button)
        button.click()

    def filter(self, text, status="Any status"):
        (box,) = self.all("#filter")
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(Keys.DELETE, text, Keys.ENTER)
        Select(self.all("#status")[0]).select_by_visible_text(status)
        return self.text("#matches")

    def lightness(self, rail, hosts, row):
        return self.driver.execute_script(ROW, self.all("#maps figure canvas")[rail], hosts, row)

    def errors(self):
        """Errors of the script, and whatever the page tried to load. Firefox gives no log."""
        return [] if self.is_firefox else self.driver.get_log("browser")

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

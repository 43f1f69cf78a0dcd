"""Headless Chromium, for the download page."""

import os
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest

from support import ENVIRONMENT, need

webdriver = pytest.importorskip("selenium.webdriver")

# The least ratio of a text's colour to the first background behind it, as WCAG measures it.
LEAST_CONTRAST = """
const numbers = (colour) => colour.match(/[\\d.]+/g).map(Number);
const light = (colour) => numbers(colour).slice(0, 3).map((part) => part / 255)
    .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return numbers(colour)[3] === 0 ? behind(element.parentElement) : colour;
};
return Math.min(...[...document.querySelectorAll("body :not(input, option, optgroup)")].filter((each) => each.offsetParent)
    .map((each) => light(getComputedStyle(each).color) / light(behind(each)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
"""


class Browser(webdriver.Chrome):
    def __init__(self):
        need("chromium", "chromedriver")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium", path=ENVIRONMENT["PATH"])
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in (
            "headless",
            "disable-gpu",
            "disable-quic",
            "no-first-run",
            "disable-background-networking",
            "disable-component-update",
            "disable-sync",
            "disable-dev-shm-usage",
            "no-proxy-server",
            "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            *(["no-sandbox"] if os.geteuid() == 0 else []),
        ):
            options.add_argument(f"--{flag}")
        driver = webdriver.chrome.service.Service(
            shutil.which("chromedriver", path=ENVIRONMENT["PATH"])
        )
        super().__init__(service=driver, options=options)

    def visit(self, url, width=1100, height=800, scheme="light", scripts=True):
        for command, settings in {
            "setDeviceMetricsOverride": {
                "width": width,
                "height": height,
                "deviceScaleFactor": 1,
                "mobile": False,
            },
            "setEmulatedMedia": {"features": [{"name": "prefers-color-scheme", "value": scheme}]},
            "setScriptExecutionDisabled": {"value": not scripts},
            "setFocusEmulationEnabled": {"enabled": True},
        }.items():
            self.execute_cdp_cmd(f"Emulation.{command}", settings)
        self.get(url)

    def shown(self, selector):
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((each) => each.checkVisibility())"
            ".map((each) => each.innerText)",
            selector,
        )

    def commands(self):
        """Those of every step, whether they are folded or not."""
        return self.execute_script(
            "return [...document.querySelectorAll('#routes pre')].map((each) => each.textContent)"
        )

    def choose(self, *values):
        for value in values:
            self.find_element("css selector", f'form [value="{value}"]').click()

    def chosen(self):
        return self.execute_script("return Object.fromEntries(new FormData(document.forms[0]))")

    def linked(self):
        return dict(parse_qsl(urlsplit(self.current_url).query))

    def answer(self):
        (headline,) = self.shown(".answer p")
        return headline

    def facts(self):
        return dict(zip(self.shown("dt"), self.shown("dd")))

    def press(self, *keys):
        webdriver.ActionChains(self).send_keys(*keys).perform()

    def clipboard(self):
        permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"]
        self.execute_cdp_cmd("Browser.grantPermissions", {"permissions": permissions})
        return self.execute_async_script(
            "(window.kept || navigator.clipboard).readText().then(arguments[0])"
        )

"""Open a twin's page in Chromium, wait for vehicles and an alert, and print what it shows and loads."""

import json
import shutil
import sys

from playwright.sync_api import sync_playwright

PLACES = """dots => Object.fromEntries(dots.map(dot => [dot.textContent, dot.getBoundingClientRect().x]))"""

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page()
    requests, errors = set(), []
    page.on("request", lambda request: requests.add(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.goto(sys.argv[1])
    page.wait_for_selector("#alerts li", timeout=90_000)
    page.wait_for_selector("#vehicles circle")
    before = page.eval_on_selector_all("#vehicles circle", PLACES)
    page.wait_for_timeout(2000)
    after = page.eval_on_selector_all("#vehicles circle", PLACES)
    seen = {
        "requests": sorted(requests),
        "errors": errors,
        "moved": sum(
            abs(after[vehicle] - x) > 5
            for vehicle, x in before.items()
            if vehicle in after
        ),
        "sensors": page.locator("#sensors rect").count(),
        "images": page.locator("img").count(),
        "text": page.text_content("body"),
    }
    print(json.dumps(seen))
    browser.close()

"""Hold tabs of a twin's page in one Chromium, for the Go tests.

It prints an address on loopback. A POST there of {"tab", "action", "args"} calls
that method of the named Tab, and returns its result as JSON. An interrupt ends it.
"""

import json
import shutil
import signal
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

from playwright.sync_api import sync_playwright

DESKTOP = {"width": 1280, "height": 640}
PHONE = {"width": 390, "height": 800}

LOOK = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const mark = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const { fill } = getComputedStyle(element);
    return { x: x + width / 2, y: y + height / 2, width, height, fill };
  };
  const marks = (selector) =>
    Object.fromEntries(all(selector).map((element) => [element.textContent, mark(element)]));
  const dimmed = (selector) => getComputedStyle(one(selector)).opacity < 0.7;
  return {
    state: document.body.dataset.state,
    banner: one("#feed").innerText,
    dimmed: ["#map", "aside", "#status"].filter(dimmed).length,
    text: document.body.innerText,
    details: one("#details").hidden ? "" : one("#details").innerText,
    labels: texts("#labels text"),
    alerts: texts("#alerts li"),
    probes: marks("#vehicles circle"),
    sensors: marks("#sensors rect"),
    areas: marks("#areas path"),
    map: mark(one("#map")),
    roads: mark(one("#roads")),
    images: all("img").length,
    overflows: document.documentElement.scrollWidth > document.documentElement.clientWidth,
  };
}"""


class Tab:
    def __init__(self, browser):
        self.browser = browser
        self.requests = set()
        self.errors = []

    def open(self, url, phone):
        self.phone = phone
        self.page = self.browser.new_page(
            viewport=PHONE if phone else DESKTOP, has_touch=phone
        )
        self.page.on("request", lambda request: self.requests.add(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self.note_console)
        self.page.goto(url)

    def note_console(self, line):
        # Tests stop the twin on purpose, which makes requests fail.
        if line.type == "error" and "net::ERR_" not in line.text:
            self.errors.append(line.text)

    def close(self):
        self.page.close()
        return {"requests": sorted(self.requests), "errors": self.errors}

    def look(self):
        return self.page.evaluate(LOOK)

    def press(self, selector):
        element = self.page.locator(selector).first
        if self.phone:
            element.tap()
        else:
            element.click()

    def press_mark(self, group, name):
        mark = self.look()[group][name]
        x, y = mark["x"], mark["y"]
        if self.phone:
            self.page.touchscreen.tap(x, y)
        else:
            self.page.mouse.click(x, y)

    def enlarge_at(self, x, y):
        """Turn the wheel, or spread two fingers."""
        if not self.phone:
            self.page.mouse.move(x, y)
            self.page.mouse.wheel(0, -300)
            return
        self.touch([[(x - gap, y), (x + gap, y)] for gap in (20, 40, 60)])

    def drag(self, x, y, right):
        if self.phone:
            self.touch([[(x + right * step / 2, y)] for step in range(3)])
            return
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + right, y, steps=2)
        self.page.mouse.up()

    def touch(self, steps):
        session = self.page.context.new_cdp_session(self.page)
        kinds = ["touchStart"] + ["touchMove"] * (len(steps) - 1) + ["touchEnd"]
        for kind, fingers in zip(kinds, [*steps, []]):
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(fingers)]
            event = {"type": kind, "touchPoints": points}
            session.send("Input.dispatchTouchEvent", event)

    def picture(self, path):
        """Save the tab as it is, and a desktop's at a phone's width too."""
        self.page.screenshot(path=f"{path}.png")
        if not self.phone:
            self.page.set_viewport_size(PHONE)
            self.page.screenshot(path=f"{path}-390.png")
            self.page.set_viewport_size(DESKTOP)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        tab = self.server.tabs.setdefault(call["tab"], Tab(self.server.browser))
        try:
            result = getattr(tab, call["action"])(*(call["args"] or []))
            status, answer = 200, json.dumps(result)
        except Exception:  # noqa: BLE001 The test reports it.
            status, answer = 500, traceback.format_exc()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(answer.encode())

    def log_message(self, *_):
        """Stay quiet, since the tests poll."""


def main():
    stopping = []
    signal.signal(signal.SIGINT, lambda *_: stopping.append(True))
    with sync_playwright() as playwright:
        server = HTTPServer(("127.0.0.1", 0), Handler)
        server.timeout = 0.1
        server.tabs = {}
        server.browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium")
        )
        print(f"http://127.0.0.1:{server.server_port}/", flush=True)
        while not stopping:
            server.handle_request()
        server.browser.close()


main()

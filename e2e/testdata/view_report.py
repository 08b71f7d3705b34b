"""Open reports in Chromium as on a phone, a desktop and paper, and print what their layout is like.

Beside each PAGE it writes PAGE.pdf, on the page's own paper, and PAGE.keys.pdf, in which only the keys are drawn.
"""

import json
import pathlib
import shutil
import sys

from playwright.sync_api import sync_playwright

MEASURE = r"""() => {
  const width = document.documentElement.clientWidth;
  const box = node => node.getBoundingClientRect();
  const seen = {
    overflow: document.documentElement.scrollWidth - width,
    smallest: Infinity, broken: [], cut: [], overlaps: [],
    text: document.body.innerText,
    caseWidths: [...document.querySelectorAll(".cases td:first-child")].map(cell => box(cell).width),
    keyColours: [...document.querySelectorAll(".key .swatch rect")].map(rect => rect.getAttribute("fill")),
  };
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const range = document.createRange(), parent = node.parentElement;
    range.selectNodeContents(node);
    if (!node.data.trim() || !range.getClientRects().length) continue;
    const scale = parent.getScreenCTM ? parent.getScreenCTM().d : 1;
    seen.smallest = Math.min(seen.smallest, scale * parseFloat(getComputedStyle(parent).fontSize));
    if (box(range).left < 0 || box(range).right > width) seen.cut.push(node.data);
    for (const number of node.data.matchAll(/(?<!\S)\d[\d,.:]*(%|\s(µs|ms|km\/h|km|kB|B)(?!\S))?(?![^\s,.])/g)) {
      range.setStart(node, number.index);
      range.setEnd(node, number.index + number[0].length);
      const lines = new Set([...range.getClientRects()].map(rect => Math.round(rect.top)));
      if (lines.size > 1 && parent.closest("td, figure")) seen.broken.push(number[0]);
    }
  }
  for (const drawing of document.querySelectorAll("svg:not(svg svg)")) {
    const labels = [...drawing.querySelectorAll("text")].filter(label => box(label).width > 0);
    labels.forEach((a, i) => labels.slice(0, i).forEach(b => {
      const across = Math.min(box(a).right, box(b).right) - Math.max(box(a).left, box(b).left);
      const down = Math.min(box(a).bottom, box(b).bottom) - Math.max(box(a).top, box(b).top);
      if (across > 1 && down > 3) seen.overlaps.push(`${a.textContent} and ${b.textContent}`);
    }));
  }
  return seen;
}"""

# The last is the width of A4 within the page's margins.
LAYOUTS = [(390, "screen"), (1100, "screen"), (710, "print")]

ONLY_KEYS = "body { visibility: hidden; } .key { visibility: visible; }"

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page()
    complaints = []
    page.on("request", lambda r: r.is_navigation_request() or complaints.append(r.url))
    page.on("console", lambda line: complaints.append(line.text))
    reports = {}
    for path in sys.argv[1:]:
        page.goto(pathlib.Path(path).resolve().as_uri())
        screens = {}
        for width, media in LAYOUTS:
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 844})
            screens[width] = page.evaluate(MEASURE)
        page.pdf(path=path + ".pdf", prefer_css_page_size=True)
        page.add_style_tag(content=ONLY_KEYS)
        page.pdf(path=path + ".keys.pdf", prefer_css_page_size=True)
        reports[path] = {"screens": screens, "complaints": list(complaints)}
        complaints.clear()
    print(json.dumps(reports))
    browser.close()

"""A person at the review desk, looking at drawn meal 0."""

import numpy as np
from playwright.sync_api import expect

from drawn_meals import draw_meal

MODEL = 300_000  # ms; the first outline may download the model
TRUE = draw_meal(0)[1]
PEAS, CARROTS = (np.argwhere(n == TRUE).mean(axis=0)[::-1] for n in (1, 2))


class Reviewer:
    def __init__(self, tab, url, name="Ann", meal=1, size=(480, 360)):
        self.tab, self.keys, self.mouse, self.size = tab, tab.keyboard, tab.mouse, size
        tab.goto(f"{url}/review?study=s&reviewer={name}&meal={meal}")
        self.wait()

    def wait(self):
        """Until the photo is in its place and every edit is saved."""
        expect(self.tab.locator(".pane").first).to_have_css("overflow", "hidden")
        expect(self.tab.get_by_text("Outlining…")).to_be_hidden(timeout=MODEL)
        expect(self.tab.get_by_text("Adding the food…")).to_be_hidden()
        expect(self.tab.get_by_text("All saved")).to_be_visible()
        self.tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def on_screen(self, point):
        """From where the browser really draws the photo."""
        box = self.tab.locator(".pane img").first.bounding_box()
        return np.multiply(point, (box["width"], box["height"])) / self.size + (box["x"], box["y"])

    def click(self, point, **options):
        self.mouse.click(*self.on_screen(point), **options)
        self.wait()

    def drag(self, start, end):
        self.mouse.move(*self.on_screen(start))
        self.mouse.down()
        self.mouse.move(*self.on_screen(end), steps=6)
        self.mouse.up()
        self.wait()

    def press(self, *keys):
        for key in keys:
            self.keys.press(key)
        self.wait()

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True)

    def sees(self, *names):
        expect(self.tab.locator("button.name")).to_have_text(list(names))

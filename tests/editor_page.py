from playwright.sync_api import expect

GUTTER, FIRST_LANE, LANE = 150, 230, 20


class EditorPage:
    """The editor, worked as a person would: by keys, and by the mouse on its canvas."""

    def __init__(self, page, classes):
        self.page, self.classes = page, classes
        self.selection, self.place, self.saving = (
            page.locator(f".editor .{name}") for name in ("selection", "place", "saving")
        )
        self.wait_for_clip()

    def wait_for_clip(self):
        expect(self.page.locator(".editor")).to_have_attribute("aria-busy", "false")

    def wait_until_saved(self):
        expect(self.saving).to_have_text("Saved")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait_for_clip()

    def point(self, name, second):
        box = self.page.locator(".editor canvas").bounding_box()
        x = GUTTER + (box["width"] - GUTTER) * second / 10
        return box["x"] + x, box["y"] + FIRST_LANE + LANE * self.classes.index(name)

    def click(self, name, second):
        self.page.mouse.click(*self.point(name, second))

    def drag(self, name, start, end):
        self.page.mouse.move(*self.point(name, start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(name, end), steps=3)
        self.page.mouse.up()

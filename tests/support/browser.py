"""Steps in the console, with Playwright."""

from playwright.sync_api import expect

NAME = "console.test"  # for 127.0.0.1, which browsers trust more than a network with no TLS


def sign_in(page, key, path="/"):
    page.goto(path)
    page.get_by_label("API key").fill(key)
    press(page, "Sign in")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    page.wait_for_load_state()


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def open_tab(page, name):
    tab = page.locator(".tabs").get_by_role("link", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "page")
    page.wait_for_load_state()


def drop(page, file, target=".drop"):
    """A drag from the desktop, which Playwright has no call for."""
    page.locator(target).scroll_into_view_if_needed()
    box = page.locator(target).bounding_box()
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": [str(file)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "data": data} | place)

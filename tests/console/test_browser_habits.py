"""What people do without thinking: Back, reload, keys, slips. In Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import press, sign_in
from tests.support.made_up import about, mbox

pytestmark = pytest.mark.servers

MAIL = about("garden", count=4) + about("kitchen", count=2)


@pytest.fixture
def site(server):
    return server


@pytest.fixture
def user(site, request):
    name = request.node.name
    site.api.upload(name, MAIL)
    yield name
    site.api.http.delete(f"/v1/users/{name}")


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(f"search={words}"))


def expect_labels(page, *labels):
    for row, label in zip(page.locator("tbody tr").all(), labels, strict=True):
        expect(row).to_have_attribute("data-label", label)


def test_searches_are_steps_for_back_and_leave_the_keys_alive(page, site, user):
    sign_in(page, site.key, f"/users/{user}")
    search(page, "garden")
    search(page, "kitchen")
    page.keyboard.type("js")
    expect_labels(page, "spam", "")
    page.go_back()
    expect(page.locator(".count")).to_have_text("4 messages")
    expect(page.get_by_role("searchbox")).to_have_value("garden")

    order = page.get_by_label("Order")
    order.focus()
    order.select_option("date")
    page.wait_for_url(re.compile("sort=date"))
    page.get_by_label("Verdict").focus()
    page.keyboard.type("hh")
    expect_labels(page, "ham", "", "", "")
    expect(page.get_by_label("Verdict")).to_have_value("")

    page.context.set_offline(True)
    order.select_option("-date")
    expect(page.locator(".toasts")).to_have_text("The server doesn't answer.")
    expect(order).to_have_value("date")


def test_several_are_labelled_at_once_and_undo_restores_each(page, site, user):
    sign_in(page, site.key, f"/users/{user}?search=garden")
    rows, selection = page.locator("tbody tr"), page.locator("#selection")
    for name, label in (("Ham", "ham"), ("Spam", "spam"), ("Undo", "ham")):
        rows.first.get_by_role("button", name=name).click()
        expect_labels(page, label, "", "", "")

    rows.first.get_by_role("checkbox").click()
    rows.nth(2).get_by_role("checkbox").click(modifiers=["Shift"])
    expect(selection).to_contain_text("3 selected")
    selection.get_by_role("button", name="Spam").click()
    expect_labels(page, "spam", "spam", "spam", "")
    expect(selection).to_be_hidden()
    page.get_by_label("Select all").click()
    page.keyboard.type("c")
    expect_labels(page, "", "", "", "")
    page.keyboard.type("u")
    expect_labels(page, "spam", "spam", "spam", "")
    page.keyboard.type("u")
    expect_labels(page, "ham", "", "", "")
    assert [m["label"] for m in site.api.scores(user) if m["label"]] == ["ham"]


def test_a_reload_keeps_the_place_in_review(page, site, user):
    sign_in(page, site.key, f"/users/{user}/review")
    fourth = page.locator("tbody tr").nth(3).get_attribute("id")
    page.keyboard.type("jjjh")
    expect_labels(page, "", "", "ham", "", "", "")
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(5)
    expect(page.locator(f"#{fourth}")).to_be_focused()


def test_labelling_a_whole_upload_and_training_everyone_ask_first(page, site, user):
    jobs = site.api.ok("GET", "/v1/jobs")["items"]
    sign_in(page, site.key, "/users")
    press(page, "Train all with the defaults")
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()

    page.goto(f"/upload?user={user}")
    file = {"name": "all.mbox", "mimeType": "", "buffer": mbox(MAIL)}
    page.locator("[name=files]").set_input_files(file)
    page.get_by_label("What do you know").select_option("spam")
    press(page, "Upload and train")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    page.keyboard.press("Escape")
    press(page, "Upload and train")
    assert site.api.ok("GET", f"/v1/users/{user}")["labels"] == 0
    assert [j["id"] for j in site.api.ok("GET", "/v1/jobs")["items"]] == [j["id"] for j in jobs]
    press(page, "Label all as spam")
    expect(page.locator("#receipt")).to_contain_text("6 relabelled")
    page.reload()
    expect(page.locator("#receipt")).to_contain_text("6 relabelled")


def test_a_refused_form_keeps_what_was_typed(page, site, user):
    site.api.ok("PUT", f"/v1/users/{user}-taken", json={})
    sign_in(page, site.key, f"/users/{user}/settings")
    aliases = page.get_by_label("Aliases")
    aliases.fill(typed := f"{user}@example.org\n{user}-taken")
    press(page, "Save names")
    expect(page.get_by_role("alert")).to_contain_text("belongs to the user")
    expect(aliases).to_have_value(typed)
    page.reload()
    expect(aliases).to_be_visible()


def test_the_progress_of_a_deleted_user_stops_asking(page, site, user):
    job = site.api.train(users=[user], method="base")
    path = f"/users/{user}/trainings/{job['id']}"
    sign_in(page, site.key, "/try")

    def as_if_running(route):
        response = route.fetch()
        site.api.ok("DELETE", f"/v1/users/{user}")
        body = re.sub('data-arrive="[^"]*"', 'data-poll=""', response.text())
        route.fulfill(response=response, body=body)

    page.route(f"**{path}", as_if_running, times=1)
    page.goto(path)
    expect(page.get_by_role("alert")).to_contain_text("There is no user")
    expect(page.locator("[data-poll]")).to_have_count(0)

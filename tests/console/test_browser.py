"""The whole journey, in Debian's Chromium against a real server."""

import re
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.browser import NAME, drop, open_tab, press, sign_in
from tests.support.console import new_key
from tests.support.deliveries import deliver
from tests.support.made_up import about, message
from tests.support.programs import PATIENCE_SECONDS, eventually
from tests.support.server import Server

pytestmark = pytest.mark.servers

EXAMPLES = Path(__file__).parents[2] / "examples"
ALICE = "alice@example.org"
SCORES = re.compile(r"/users/alice@example\.org\?sort=-score")
TABS = ("Deliveries", "Review", "Try a message", "Evaluation", "Models", "Settings", "Messages")
CUT_OFF = """all => all
    .filter(e => e.scrollWidth > e.clientWidth + 1 && !e.matches(".tick")
        || e.getBoundingClientRect().right > e.closest(".card")?.getBoundingClientRect().right)
    .map(e => e.outerHTML)"""
MARKUP = "\"'><img id=intruder src=x onerror=alert(1)><script>alert(2)<!--{{7*7}}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A server with no users, as after `make run`. Only the first visit needs it to be so."""
    with Server(tmp_path_factory.mktemp("site")) as running:
        yield running


def test_from_the_printed_link_to_scores_and_on_to_deletion(page, site, tmp_path):
    (link,) = re.findall(r"https?://\S+#\S+", site.log())
    page.goto(link)
    expect(page.get_by_role("heading", name="Give a mailbox its own spam filter")).to_be_visible()
    page.wait_for_load_state()
    assert site.log().count(link.partition("#")[2]) == 1
    assert site.key not in site.log()

    for button, state in (("Switch to watch-only", "on"), ("Start flagging spam", "off")):
        press(page, button)
        page.get_by_role("dialog").get_by_role("button", name=button).click()
        expect(page.get_by_role("heading", name=f"Watch-only mode is {state}")).to_be_visible()

    many = [{"name": f"{n}.eml", "mimeType": "", "buffer": b""} for n in range(1001)]
    page.locator("[name=files]").set_input_files(many)
    expect(page.get_by_role("alert")).to_contain_text("zip archive")
    drop(page, EXAMPLES / "labels.csv")
    page.get_by_label("Whose mail is it?").fill(ALICE)
    press(page, "Upload and train")
    expect(page.get_by_role("alert")).to_contain_text("not mail")
    drop(page, EXAMPLES / "mailbox.mbox")
    expect(page.locator(".chosen")).to_have_text("mailbox.mbox")
    held = []
    page.route("**/trainings/*", lambda route: held.append(route), times=1)
    press(page, "Upload and train")
    expect(page.get_by_role("progressbar", name="Training")).to_be_visible()
    expect(page.locator("#receipt")).to_contain_text("0 skipped")
    eventually(lambda: page.title() and held)[0].continue_()  # a call lets Playwright see events
    page.wait_for_url(SCORES)
    expect(page.locator("#receipt")).to_contain_text("0 skipped")
    expect(page.locator("tbody .verdict").first).to_have_text("spam")
    expect(page.locator(".stats")).to_contain_text("version 1")
    expect(page.locator(".threshold")).to_have_count(2)

    page.get_by_label("Verdict").select_option("spam")
    page.wait_for_url(re.compile("verdict=spam"))
    spam = site.api.scores(ALICE, verdict="spam", sort="-score", limit=50)
    expect(page.locator(".subject")).to_have_text([m["subject"] or "(no subject)" for m in spam])

    open_tab(page, "Try a message")
    drop(page, EXAMPLES / "spam.eml", "textarea")
    (scored,) = site.api.classify(ALICE, [(EXAMPLES / "spam.eml").read_bytes()], explain=True)
    for score in (scored["score"], scored["base_score"]):
        expect(page.locator("#verdict")).to_contain_text(f"{score:.3f}")
    expect(page.locator(".letter mark.spam").first).to_be_visible()
    page.get_by_label("The message").fill("Lunch on Friday?")
    press(page, "Check it")
    expect(page.locator(".letter")).to_have_text("Lunch on Friday?")
    page.go_back()
    expect(page.locator("#verdict")).to_contain_text(f"{scored['score']:.3f}")

    open_tab(page, "Evaluation")
    page.get_by_label("A CSV file").set_input_files(EXAMPLES / "labels.csv")
    press(page, "Evaluate with labels")
    check_evaluation(page)

    open_tab(page, "Models")
    page.go_back()
    check_evaluation(page)
    page.go_forward()
    expect(page.locator(".stages li").first).to_be_visible()
    page.get_by_label("Method").select_option("svm")
    press(page, "Train")
    page.wait_for_url(SCORES)
    open_tab(page, "Models")
    press(page, "Roll back")
    expect(page.get_by_role("row", name="Version 1")).to_contain_text("live")

    report = tmp_path / "report.html"
    site.cli("evaluate", "-u", ALICE, "--labels", EXAMPLES / "labels.csv", "--report", report)
    page.goto(report.as_uri())
    check_evaluation(page)

    page.goto(f"/users/{ALICE}/settings")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export the user").click()
    assert "alice" in download.value.suggested_filename
    assert (
        download.value.path().read_bytes() == site.api.http.get(f"/v1/users/{ALICE}/export").content
    )
    with page.expect_download() as download:
        page.get_by_role("link", name="Scores as CSV").click()
    assert download.value.suggested_filename == f"mailtailor-{ALICE}-scores.csv"
    page.get_by_label("to confirm").fill(ALICE)
    press(page, "Delete this user")
    expect(page.get_by_role("status")).to_contain_text("has been deleted")

    press(page, "Sign out")
    expect(page.get_by_label("API key")).to_be_visible()
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")


def check_evaluation(page):
    truth = (EXAMPLES / "labels.csv").read_text()
    spam, ham = str(truth.count(",spam")), str(truth.count(",ham"))
    expect(page.locator(".roc polyline")).to_have_count(2)
    page.wait_for_load_state()
    page.get_by_role("slider", name="Spam threshold").press("Home")
    expect(page.locator(".confusion output")).to_have_text([spam, "0", ham, "0"])
    page.get_by_role("slider").press("End")
    expect(page.locator(".confusion output")).to_have_text(["0", spam, "0", ham])


def test_labelling_by_key_and_by_click_until_the_key_is_revoked(page, site):
    site.api.upload("bob", about("garden", count=4))
    key = new_key(site.api, user="bob")
    sign_in(page, key["key"], "/users/bob/review")
    page.wait_for_load_state()
    ids, rows = [m["id"] for m in site.api.scores("bob", sort="doubt")], page.locator("tbody tr")

    def labels_become(*labels):
        for row, label in zip(rows.all(), labels, strict=True):
            expect(row).to_have_attribute("data-label", label)
        stored = {m["id"]: m["label"] or "" for m in site.api.scores("bob")}
        assert tuple(stored[id] for id in ids) == labels

    page.keyboard.type("jshjks")
    labels_become("spam", "ham", "spam", "")
    page.keyboard.type("kkk")
    expect(rows.first).to_be_focused()
    page.keyboard.type("h")
    labels_become("ham", "ham", "spam", "")
    page.keyboard.type("uu")
    labels_become("spam", "ham", "", "")
    rows.last.get_by_role("button", name="Ham").click()
    rows.first.get_by_role("button", name="Undo").click()
    labels_become("", "ham", "", "ham")
    expect(rows.last.locator(".verdict")).to_have_text("ham")

    page.context.set_offline(True)
    rows.first.get_by_role("button", name="Spam").click()
    expect(page.locator(".toasts")).to_have_text("The server doesn't answer.")
    page.context.set_offline(False)
    site.api.ok("DELETE", f"/v1/keys/{key['id']}")
    rows.first.get_by_role("button", name="Spam").click()
    expect(page.get_by_role("status")).to_contain_text("Your session has ended")
    expect(page.locator("[name=next]")).to_have_value("/users/bob/review")
    assert site.api.ok("GET", "/v1/users/bob")["labels"] == 2


def test_a_form_on_another_port_changes_nothing(browser, site):
    """By a name, so that the browser sends what it would on a network with no TLS."""
    site.api.upload("carol", about("garden", count=1))
    console = f"http://{NAME}:{site.port}"
    form = f"""<form method=post action={console}/users/carol/delete>
        <input name=confirmation value=carol><button>Win</button></form>"""
    with browser.new_page() as page:
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        sign_in(page, site.key, console)
        page.route("**/prize", lambda route: route.fulfill(body=form, content_type="text/html"))
        page.goto(f"http://{NAME}/prize")
        press(page, "Win")
        expect(page.get_by_role("alert")).to_contain_text("own pages")
    assert site.api.ok("GET", "/v1/users/carol")["messages"] == 1


def test_markup_stays_text_on_every_page_and_all_fit_a_phone(page, site):
    name = MARKUP.lower()
    hostile = message(f"</textarea>{MARKUP}", subject=MARKUP, sender="<b>=&lt;'@example.org")
    nameless = message("Hi", subject="W" * 200, sender="=?utf-8?q?=3Cimg_id=3Dintruder=3E?= <>")

    def check():
        assert page.locator("#intruder, main script, main img, main b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.locator("button, .button, td").evaluate_all(CUT_OFF) == []

    page.set_viewport_size({"width": 320, "height": 740})
    sign_in(page, site.key, "/upload")
    page.wait_for_load_state()
    files = [{"name": MARKUP, "mimeType": "", "buffer": raw} for raw in (hostile, nameless, b"x")]
    page.locator("[name=files]").set_input_files(files)
    page.get_by_label("Whose mail is it?").fill(name)
    press(page, "Upload and train")
    expect(page.locator("#skipped")).to_be_visible()
    check()
    page.get_by_role("link", name="See the scores").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    for raw in (hostile, nameless):
        deliver(site.api, raw, quote(name, safe=""))
    for tab in TABS:
        open_tab(page, tab)
        check()

    page.get_by_role("searchbox").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".subject")).to_have_text([MARKUP])
    press(page, "Spam")
    expect(page.locator("[aria-pressed=true]")).to_have_count(1)
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value(MARKUP)
    page.get_by_role("searchbox").fill("intruder>")
    page.keyboard.press("Enter")
    expect(page.locator(".sender")).to_contain_text(["<img id=intruder>"])
    check()

    open_tab(page, "Try a message")
    for raw, text in (
        (hostile.decode(), f"</textarea>{MARKUP}"),
        (
            "Subject: A\nContent-Type: text/html\n\n<b>Bold</b> <img id=intruder src=x>&lt;b>",
            "Bold <b>",
        ),
    ):
        page.get_by_label("The message").fill(raw)
        press(page, "Check it")
        expect(page.locator(".letter")).to_have_text(text)
        expect(page.get_by_label("The message")).to_have_value(raw)
        check()
    for path in ("/", "/users", "/deliveries"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(name)
        check()


def test_on_a_phone_a_name_is_not_broken_to_make_room_for_a_button(page, site):
    name = "emilia@example.org"
    site.api.ok("PUT", f"/v1/users/{name}", json={})
    page.set_viewport_size({"width": 320, "height": 740})
    sign_in(page, site.key, f"/users/{name}/settings")
    assert page.locator("h1 bdi").evaluate("name => name.getClientRects().length") == 1


def test_an_owner_follows_their_link_and_corrects_a_delivery(page, site):
    site.api.ok("PUT", "/v1/users/dora", json={})
    for mail in ((EXAMPLES / "spam.eml").read_bytes(), message("Lunch?")):
        deliver(site.api, mail, "dora")
    sign_in(page, site.key, "/users/dora/settings")
    press(page, "Make a sign-in link")
    link = page.get_by_label("Sign-in link").input_value()
    press(page, "Sign out")
    expect(page.get_by_label("API key")).to_be_visible()

    page.goto(link, wait_until="networkidle")  # as a mail scanner would
    page.goto("about:blank")
    assert page.context.cookies() == []
    page.goto(link)
    press(page, "Sign in")
    expect(page.get_by_role("heading", level=1)).to_have_text("dora")
    open_tab(page, "Deliveries")
    lunch, spam = page.locator("tbody tr").all()
    spam.get_by_role("button", name="Wanted").dblclick()
    lunch.get_by_role("button", name="Block").click()
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Block", "Wanted"])

    open_tab(page, "Settings")
    page.get_by_label("Address or domain").fill("friends.example")
    press(page, "Always allow")
    expect(page.locator(".rules .badge")).to_have_text(["allowed", "blocked"])
    press(page, "Remove the rule for someone@example.org")
    expect(page.locator(".rules bdi")).to_have_text(["friends.example"])

    site.cli("users", "revoke-links", "dora")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("Your session has ended")
    page.goto(site.cli("users", "link", "dora", "--hours", 1).stdout)
    press(page, "Sign in")
    expect(page.get_by_role("heading", level=1)).to_have_text("dora")

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import NAME
from tests.support.made_up import about
from tests.support.programs import PATIENCE_SECONDS


@pytest.fixture
def trained(api):
    """Alice has 60 messages and a model; Bob has mail and no model of his own."""
    api.add_public_mail()
    api.upload("alice", about("meeting", count=40) + about("offer", count=20, seed=1))
    api.upload("bob", about("garden", count=2))
    api.train(users=["alice"], method="svm")
    return api


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[f"--host-resolver-rules=MAP {NAME} 127.0.0.1", "--no-proxy-server"],
        )


@pytest.fixture
def page(browser, site):
    """Fails the test on a script's error, a dialog, a breach of the policy or a foreign request."""
    context, faults = browser.new_context(base_url=site.url), []
    context.set_default_timeout(1000 * PATIENCE_SECONDS)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda r: r.url.startswith((site.url, "file:")) or faults.append(r.url))
    yield page
    context.close()
    assert faults == []
    assert "request.crashed" not in site.log()

"""The dashboard in Chromium, as an officer uses it. One file, so that one worker starts the browser and the server."""

import re

import shapely
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.alerts.delivery.receivers import Receiver
from tests.alerts.feeds import TOWN, at
from tests.browser.world import (
    ARABIC,
    COPIED,
    FIRST_WEEK,
    GAP_WEEK,
    HOSTILE_CELL,
    HOSTILE_TOWN,
    LAST_WEEK,
    MARKUP,
    SCRIPT,
)
from tocsin.alerts import register, triage
from tocsin.alerts.delivery.outbox import load_subscription
from tocsin.alerts.incident import Status, Verdict
from tocsin.store import incidents, outbox
from tocsin.store.feeds import Feed, forget_feed, save_feed
from tocsin.web import audit, tokens
from tocsin.web.access import LOCAL, Role


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def audited(site, subject):
    return [
        (entry.actor, entry.action) for _, entry in audit.entries(site.store, 1000)[::-1] if entry.subject == subject
    ]


def test_an_officer_finds_an_alert_reads_its_evidence_and_confirms_it(site, visit):
    page, alert = visit(), site.alerts["Aleppo"]
    expect(page.locator(".alert .place").first).to_have_text("Aleppo, SY")
    expect(page.locator(".alert.warning")).to_contain_text(["Warning sign, threats online"])
    expect(page.get_by_role("alert")).to_contain_text("Not live")

    press(page, "Aleppo")
    detail = page.get_by_label("Details")
    expect(detail).to_contain_text("Unverified reports of violence")
    expect(detail.locator(".figure")).to_have_text(
        ["31voices in 1 h", "< 0.1expected", "31voices in all", "0%coordinated"]
    )
    expect(detail.locator(".chart svg")).to_be_visible()
    assert ARABIC not in str(page.received)
    assert audited(site, alert.id) == []

    press(page, "Evidence")
    post = detail.get_by_text(ARABIC)
    expect(post).to_have_css("direction", "rtl")
    assert ARABIC in str(page.received)
    expect(detail.locator(".post")).to_have_count(10)
    detail.get_by_label("Note for the log").fill("two sources by phone")
    press(page, "Confirm")
    expect(detail).to_contain_text("Officer-confirmed reports of violence")
    expect(detail.locator(".ruling")).to_contain_text("two sources by phone")
    expect(detail.get_by_role("button", name="Dismiss")).to_be_disabled()
    expect(post).to_be_attached()
    assert register.get(site.store, alert.id).verdict is Verdict.CONFIRMED
    assert audited(site, alert.id) == [("analyst", "evidence.read"), ("analyst", "alert.triage")]

    detail.locator(".post").first.get_by_role("button", name="No").click()
    expect(detail.locator(".post [aria-pressed=true]")).to_have_text("No")
    assert [(one.text, one.labels) for one in triage.examples(site.store)[0]] == [(ARABIC, {"violence": False})]


def test_an_officer_subscribes_to_a_drawn_area_and_tests_it(site, visit):
    page = visit("/subscriptions")
    with Receiver() as receiver:
        page.get_by_label("Name").fill(MARKUP)
        page.get_by_label("Send by").select_option("webhook")
        page.get_by_label("Address or URL").fill(receiver.url)
        page.get_by_label("Hate").uncheck()
        press(page, "Subscribe")
        expect(page.locator(".outcome")).to_contain_text("No area is chosen")

        page.get_by_label("Find a town").fill("Aleppo")
        press(page, "Aleppo, SY")
        expect(page.locator(".chosen")).to_contain_text("25 km around Aleppo")
        page.get_by_label("Radius in km").fill("40")
        page.keyboard.press("Enter")
        expect(page.locator(".chosen")).to_contain_text("40 km around Aleppo")
        town = page.locator(".town", has_text="Aleppo")
        expect(page.locator(".town", has_text="Idlib")).to_be_visible()
        middle = town.bounding_box()
        page.get_by_title("Draw a rectangle").click()
        page.mouse.move(middle["x"] - 60, middle["y"] - 60)
        page.mouse.down()
        page.mouse.move(middle["x"] + 60, middle["y"] + 60, steps=3)
        page.mouse.up()
        expect(page.locator(".chosen")).to_contain_text("polygon near 36.")
        press(page, "Subscribe")
        secret = page.locator(".outcome.good code").inner_text()

        press(page, "Send a test")
        expect(page.locator(".subscription")).to_contain_text("The test was delivered.")
        assert len([request.verified(secret) for request in receiver.requests]) == 1
        receiver.status = 500
        press(page, "Send a test")
        expect(page.locator(".subscription")).to_contain_text("The test failed")

    (made,) = (load_subscription(site.store, name) for name in outbox.versions(site.store))
    area = shapely.from_geojson(made.area.geojson)
    assert (area.contains(shapely.Point(37.16, 36.2)), area.area < 1) == (True, True)
    assert made.signals == ("violence", "airstrike", "threat")
    expect(page.locator(".subscription .place")).to_have_text(MARKUP)
    press(page, "Remove")
    press(page, "Yes, remove it")
    expect(page.get_by_text("Nobody is subscribed")).to_be_visible()


def test_markup_in_posts_places_sources_and_notes_shows_as_text(site, visit):
    def shows(selector, text):
        expect(page.locator(selector, has_text=text).first).to_be_visible()
        assert page.evaluate("[window.hit, document.querySelector('img[src=x], a[href*=example]')]") == [None, None]

    page = visit(f"/?alert={site.alerts[HOSTILE_TOWN].id}")
    for selector in (".alert", ".detail h2", ".pin-name"):
        shows(selector, HOSTILE_TOWN)
    page.locator(".pin.selected").hover()
    shows(".leaflet-tooltip", HOSTILE_TOWN)
    press(page, "Evidence")
    shows(".post .text", SCRIPT)
    shows(".post .soft", MARKUP)
    page.get_by_label("Note for the log").fill(MARKUP)
    press(page, "Acknowledge")
    shows(".ruling", MARKUP)

    page.get_by_label("Find a town").fill("Zzyton")
    shows(".results button", HOSTILE_TOWN)
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(f"cell={HOSTILE_CELL}"))
    shows(".detail h2", HOSTILE_TOWN)
    press(page, "Week before")
    shows(".town", HOSTILE_TOWN)

    page.received.clear()
    visit("/campaigns")
    shows("td a", HOSTILE_TOWN)
    assert COPIED not in str(page.received)
    press(page, "Show sample texts")
    shows("td", f"{COPIED} {MARKUP}")
    visit("/health")
    shows("th", MARKUP)
    visit("/brief")
    shows(".entry a", HOSTILE_TOWN)
    shows(".entry p", MARKUP)


def test_a_viewer_is_sent_no_post_and_no_note_and_has_no_buttons(site, visit):
    alert = site.alerts["Kharkiv"]
    triage.rule(site.store, alert.id, Verdict.ACKNOWLEDGED, "Noor", at(700), note="it quotes a witness")
    page = visit(f"/?alert={alert.id}", Role.VIEWER)
    expect(page.locator(".ruling")).to_contain_text("Acknowledged by Noor")
    expect(page.get_by_label("Details")).to_contain_text("A viewer does not see posts")
    expect(page.get_by_label("Details").get_by_role("button")).to_have_text(["close"])
    visit("/campaigns")
    expect(page.get_by_role("cell", name="Hidden")).to_be_visible()
    expect(page.get_by_role("button", name="Show sample texts")).to_have_count(0)
    visit("/subscriptions")
    expect(page.get_by_text("Not for viewers")).to_be_visible()
    visit("/brief")
    expect(page.locator(".entry.warning")).to_contain_text("Acknowledged by Noor")
    assert not re.search(f"witness|{COPIED}", str(page.received))
    press(page, "Sign out")
    expect(page.get_by_label("Your token")).to_be_visible()


def test_weeks_tell_no_data_from_calm_and_a_link_restores_the_view(visit):
    page = visit(f"/?week={FIRST_WEEK}&zoom=99&view={MARKUP}&cell=-1")
    expect(page.locator(".square")).to_have_class([re.compile("calm")])
    press(page, "Week after")
    expect(page.get_by_text("No data for this week")).to_be_visible()
    expect(page.locator(".square")).to_have_count(0)
    expect(page).to_have_url(re.compile(f"week={GAP_WEEK}"))
    press(page, "Play the weeks")
    expect(page.locator(".atlas")).to_have_attribute("data-week", LAST_WEEK)
    press(page, "Show everything")
    page.get_by_label("Signal").select_option("threat")
    expect(page.locator(".square.s4")).to_have_count(1)
    press(page, "Change")
    expect(page.locator(".square.s5")).to_have_count(1)
    expect(page).to_have_url(re.compile("signal=threat&view=change"))

    visit(page.url)
    expect(page.get_by_label("Signal")).to_have_value("threat")
    expect(page.locator(".square.s5")).to_have_count(1)
    visit(f"/?cell={TOWN}")
    expect(page.locator(".detail .figure").first).to_have_text("31voices in the week")
    press(page, "Light or dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_new_alert_arrives_at_the_top_and_is_triaged_by_keyboard(site, visit):
    page = visit()
    expect(page.locator(".alert").first).to_contain_text("Aleppo")
    fresh = replace(site.alerts["Kharkiv"], id="W-new", place="Poltava", status=Status.OPEN, revision=0)
    register.save(site.store, fresh)
    expect(page.locator(".alert").first).to_contain_text("Poltava")
    expect(page).to_have_title("(1) Tocsin")
    visit("/health")
    expect(page).to_have_title("(1) Health · Tocsin")
    page.locator("nav [data-new='1 new']").click()
    expect(page.locator(".alert").first).to_contain_text("Poltava")

    page.keyboard.press("j")
    expect(page.get_by_label("Details")).to_be_focused()
    expect(page.locator(".detail h2")).to_contain_text("Poltava")
    for key in ("Tab", "Tab", "Tab", "j", "Tab", "Enter"):  # past Close and Evidence, into the note, and Acknowledge
        page.keyboard.press(key)
    expect(page.locator(".ruling p").last).to_have_text("j")
    expect(page).to_have_title("Tocsin")
    page.keyboard.press("Escape")
    expect(page.locator(".alert").first).to_be_focused()
    incidents.remove(site.store, fresh.id, 2)
    expect(page.locator(".alert").first).to_contain_text("Aleppo")


def test_the_brief_prints_reports_apart_from_warnings(visit):
    page = visit("/brief?hours=24&until=2024-01-26T12:00")
    expect(page.locator(".paper h2")).to_have_text(["Reports (2)", "Warning signs (1)", "Feed alerts (0)"])
    expect(page.locator(".pin")).to_have_count(3)
    page.emulate_media(media="print")
    expect(page.get_by_role("navigation")).to_be_hidden()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
    page.emulate_media(media="screen")
    visit("/brief?hours=8&until=2024-01-10T12:00")
    expect(page.locator(".figure.doubt")).to_have_text("0 of 8hours had posts")

    visit("/brief")
    page.get_by_label("Period").select_option("24")
    press(page, "Show")
    expect(page).to_have_url("/brief?hours=24")
    page.get_by_label("End, in UTC").fill("2024-01-20T06:00")
    press(page, "Show")
    expect(page.locator(".paper header")).to_contain_text("19 Jan 2024 06:00 to 20 Jan 2024 06:00")
    lost = page.request.get("/docs")
    assert (lost.status, 'href="/"' in lost.text()) == (404, True)


def test_a_dead_feed_a_lost_store_and_a_lost_connection_are_announced(site, visit):
    page = visit("/health")
    save_feed(site.store, "bluesky", Feed(heard_ms=at(0)))
    expect(page.get_by_role("alert")).to_contain_text("Stale data")
    expect(page.get_by_role("row", name="bluesky")).to_contain_text("Disconnected")
    forget_feed(site.store, "bluesky")
    expect(page.get_by_role("alert")).to_contain_text("Not live")

    site.redis.kill()
    try:
        expect(page.get_by_role("alert")).to_contain_text("This page is not updating")
    finally:
        site.redis.start()
    expect(page.get_by_role("alert")).to_contain_text("Not live")
    assert page.errors == []

    page.context.set_offline(True)
    expect(page.get_by_text("Connection lost")).to_be_visible()
    page.close()
    page.errors.clear()  # of its attempts to reconnect


def test_revoking_a_token_clears_its_open_page(site, visit):
    site.secrets["leaver"] = tokens.create(site.store, LOCAL, "leaver", Role.ANALYST)
    page = visit("/health", "leaver")
    tokens.revoke(site.store, LOCAL, "leaver")
    expect(page.get_by_label("Your token")).to_be_visible()
    page.errors.clear()  # of the refused reconnection

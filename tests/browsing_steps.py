"""What a person does on any page."""

from playwright.sync_api import expect


def go_to(tab, page):
    tab.get_by_test_id("stSidebarNav").get_by_role("link", name=page).first.click()


def press(tab, button):
    tab.get_by_role("button", name=button).last.click()


def choose(tab, field, text):
    tab.get_by_role("combobox", name=field).fill(text)
    tab.get_by_role("option", name=text).first.click()


def wait_until_drawn(tab):
    expect(tab.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

import http.client
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from app import PAGES
from browsing_steps import go_to, press, wait_until_drawn
from desk_steps import Reviewer
from foodseg import FoodsegError
from foodseg.errors import DeniedError, SignedOutError
from foodseg.store.database import reading, writing
from foodseg.store.schema.access import Account, Attempt, SignIn
from foodseg.study import desk, studies
from foodseg.study.access import actors, audit, sign_ins, team
from identity_provider import providing
from people import PASSWORD, acting_as, add_people, sign_in, token_of
from servers import SERVE, serving
from support import free_port, run_foodseg


def is_signed_in(token):
    actors.identify_by(lambda: token)
    try:
        return bool(actors.current_actor())
    except SignedOutError:
        return False
    finally:
        actors.identify_by(None)


def age(table, column, hours):
    with writing() as session:
        for row in session.scalars(select(table)):
            setattr(row, column, getattr(row, column) - timedelta(hours=hours))


def test_there_is_no_default_password_and_none_is_stored(home):
    assert team.people() == []
    with pytest.raises(FoodsegError, match="12 to 200"):
        team.add_account("Ada", "short")
    done = run_foodseg("accounts", "add", "Ada", input=f"{PASSWORD}\n")
    assert done.stdout == "Added Ada, an administrator.\n"
    token = sign_ins.sign_in(" ada", PASSWORD, "here")
    with reading() as session:
        assert session.scalar(select(Account.password_hash)).startswith("$argon2id$")
    stored = b"".join(file.read_bytes() for file in home.glob("foodseg.db*"))
    assert PASSWORD.encode() not in stored and token.encode() not in stored
    team.add_account("eve@uni.example", None)
    with pytest.raises(DeniedError, match="wrong"):
        sign_ins.sign_in("eve@uni.example", "", "here")


@pytest.mark.store
def test_guessing_is_throttled_without_locking_the_owner_out():
    add_people(None)
    for name in ("Ada", "nobody"):
        for _ in range(5):
            with pytest.raises(DeniedError, match="The name or the password is wrong"):
                sign_ins.sign_in(name, "a guess", "stranger")
        with pytest.raises(DeniedError, match="too many"):
            sign_ins.sign_in(name, PASSWORD, "stranger")
    assert is_signed_in(sign_ins.sign_in("Ada", PASSWORD, "office"))
    age(Attempt, "created_at", 0.26)
    assert is_signed_in(sign_ins.sign_in("Ada", PASSWORD, "stranger"))
    assert "nobody" not in str(audit.entries(None))


ENDINGS = {
    "time": lambda token: age(SignIn, "expires_at", 12),
    "signing out": sign_ins.sign_out,
    "disabling": lambda token: team.set_disabled("Rita", True),
    "a new password": lambda token: team.set_password("Rita", PASSWORD * 2),
    "a lesser role": lambda token: team.set_role("s", "Rita", "viewer"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_sign_in_ends_with(ending):
    add_people(studies.create_study("s"), Rita="reviewer")
    token = token_of("Rita")
    age(SignIn, "expires_at", 11.9)
    assert is_signed_in(token)
    ENDINGS[ending](token)
    assert not is_signed_in(token)


def test_the_last_administrator_stays_and_a_password_change_needs_the_old_one():
    add_people(None)
    with acting_as("Ada"):
        with pytest.raises(FoodsegError, match="nobody to administer"):
            team.set_disabled("Ada", True)
        with pytest.raises(DeniedError):
            sign_ins.change_own_password("a guess", PASSWORD * 2, "here")
        sign_ins.change_own_password(PASSWORD, PASSWORD * 2, "here")
    assert sign_ins.sign_in("Ada", PASSWORD * 2, "here")


def ask(server, path, token="", method="GET", body=None, **headers):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    connection.request(method, path, body, {"Cookie": f"foodseg={token}"} | headers)
    return connection.getresponse()


@pytest.mark.browser
def test_nothing_reaches_someone_signed_out_or_from_another_study(trained, new_tab):
    studies.create_study("other")
    add_people("drawn", Ivan="investigator")
    add_people("other", Olga="investigator")
    picture, socket = (
        "/desk/picture?study=drawn&photo=1",
        {"Connection": "Upgrade", "Upgrade": "websocket"},
    )
    socket |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "a" * 22 + "=="}
    with serving(*SERVE) as server:
        for page, *_ in (page for pages in PAGES.values() for page in pages):
            reply = ask(server, f"/{page}?study=drawn", Accept="text/html")
            assert (reply.status, reply.getheader("Location")[:8]) == (303, "/sign-in")
        assert ask(server, "/_stcore/stream", **socket).status == 403
        assert ask(server, "/_stcore/stream", token_of("Olga"), **socket).status == 101
        assert ask(server, "/_stcore/upload_file/a/b", method="PUT").status == 401
        assert ask(server, "/sign-out", method="POST", Origin="http://other.example").status == 403
        form = f"name=Olga&password={PASSWORD.replace(' ', '+')}"
        reply = ask(server, "/sign-in?next=//other.example", method="POST", body=form)
        assert reply.getheader("Location") == "/"
        assert "HttpOnly" in reply.getheader("Set-Cookie")

        tab = new_tab()
        tab.goto(f"{server.url}/gallery")
        sign_in(tab, "Ivan")
        thumbnail = tab.get_by_alt_text("Thumbnail of meal8").evaluate("image => image.src")
        go_to(tab, "Studies")
        with tab.expect_download() as download:
            press(tab, "Download a zip")
        assert download.value.path().read_bytes()[:2] == b"PK"
        (own,) = (each["value"] for each in tab.context.cookies() if each["name"] == "foodseg")
        assert ask(server, picture, own).status == 200
        for url in (picture, thumbnail, download.value.url, download.value.url.partition("?")[0]):
            path = url.removeprefix(server.url)
            assert [ask(server, path, token_of(name)).status for name in (None, "Olga")] == [
                401,
                403,
            ]

        tab = new_tab()
        tab.goto(f"{server.url}/photo?study=drawn&id=1")
        sign_in(tab, "Olga")
        expect(tab.get_by_text("This photo is not in the current study.")).to_be_visible()


@pytest.mark.browser
def test_from_no_accounts_to_a_team_whose_edits_outlast_a_sign_in(unreviewed, new_tab, url):
    def add_account(tab, name):
        press(tab, "Add an account")
        tab.get_by_role("textbox", name="Name", exact=True).fill(name)
        for field in ("New password", "The same again"):
            tab.get_by_role("textbox", name=field).fill(PASSWORD)
        tab.get_by_role("button", name="Add", exact=True).click()

    ada = new_tab()
    ada.goto(f"{url}/team")
    add_account(ada, "Ada")
    ada.get_by_role("link", name="Sign in").click()
    sign_in(ada, "Ada", "not the password")
    expect(ada.get_by_role("alert")).to_contain_text("wrong")
    sign_in(ada, "Ada")
    go_to(ada, "Team")
    team.add_account("Rita", PASSWORD)
    ada.get_by_role("textbox", name="An account's name").fill("rita")
    press(ada, "Add to the study")
    expect(ada.get_by_role("button", name="Remove")).to_be_visible()

    rita = new_tab()
    rita.goto(url)
    sign_in(rita, "Rita")
    expect(rita.get_by_text("Rita · reviewer")).to_be_visible()
    expect(rita).to_have_url(f"{url}/gallery?study=s")
    expect(rita.get_by_role("link", name="Team")).to_have_count(0)
    reviewer = Reviewer(rita, url, "Someone else")
    rita.route("**/desk/edit?*", lambda route: route.abort())
    reviewer.keys.press("!")
    expect(rita.get_by_text("Not saved yet")).to_be_visible()
    age(SignIn, "expires_at", 12)
    rita.unroute("**/desk/edit?*")
    sign_in(rita, "Rita")
    expect(reviewer.button("Flag")).to_have_attribute("aria-pressed", "true")
    assert [each["author"] for each in desk.history("s", 1, False)] == ["Rita"]
    # Any request ends the sign-in, so no request of the desk's may be under way.
    rita.goto(f"{url}/gallery?study=s")
    expect(rita.get_by_role("heading", name="Gallery")).to_be_visible()
    expect(rita.get_by_text("6 photos")).to_be_visible()
    wait_until_drawn(rita)
    expect(rita.get_by_text("Page not found")).to_have_count(0)
    team.set_disabled("Rita", True)
    go_to(rita, "Queue")
    expect(rita.get_by_role("heading", name="Sign in")).to_be_visible()

    ada.reload()
    sign_in(ada, "Ada")
    press(ada, "Sign out")
    expect(ada.get_by_role("heading", name="Sign in")).to_be_visible()
    assert audit.entries(None, most=1)[0][1::3] == ["Ada", "Signed out"]


@pytest.mark.browser
def test_an_institution_signs_in_those_who_have_an_account(tab, tmp_path):
    add_people(studies.create_study("s"))
    team.add_account("eve@uni.example", None)
    team.set_role("s", "eve@uni.example", "viewer")
    claims, port = {}, free_port()
    with providing(claims) as provider:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit" / "secrets.toml").write_text(f"""[auth]
            redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
            cookie_secret = "{"s" * 40}"
            client_id = "foodseg"
            client_secret = "secret"
            server_metadata_url = "{provider}/.well-known/openid-configuration"
        """)
        with serving(*SERVE, cwd=tmp_path, port=port) as server:
            tab.goto(server.url)
            for email, verified, outcome in (
                ("mallory@uni.example", True, "has no account here"),
                ("eve@uni.example", False, "no verified email"),
                ("Eve@uni.example", True, "uni.example · viewer"),
            ):
                claims.update(email=email, email_verified=verified)
                tab.get_by_role("link", name="your institution").click()
                expect(tab.get_by_text(outcome)).to_be_visible()
            press(tab, "Sign out")
            expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()

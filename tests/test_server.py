import sys
import zipfile

import psutil
import pytest
from playwright.sync_api import expect

from app import PAGES
from browsing_steps import go_to, wait_until_drawn
from people import add_people
from servers import serving
from support import ROOT, run_foodseg, run_python

STARTS = {
    "command": ("-m", "foodseg", "serve", "--port"),
    "streamlit": ("-m", "streamlit", "run", ROOT / "app.py", "--server.port"),
}


@pytest.mark.parametrize("start", STARTS)
def test_the_dashboard_is_for_this_computer_alone(start, tmp_path):
    with serving(sys.executable, *STARTS[start], cwd=tmp_path) as server:
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        assert server.status("/") == server.status("/desk/static/desk.js") == 200
        assert server.status("/", Host="study.example") == 400
        assert server.status("/desk/foods?study=s", **{"Sec-Fetch-Site": "cross-site"}) == 403


def test_an_address_other_than_its_own_is_refused():
    done = run_foodseg("serve", "--host", "127.0.0.2")
    assert done.returncode == 1
    assert done.stderr.startswith("Without accounts")
    options = "--server.address", "127.0.0.2", "--server.port", "0", "--server.headless", "true"
    done = run_python("-m", "streamlit", "run", ROOT / "app.py", *options)
    assert done.returncode != 0
    assert "Without accounts" in done.stderr


def test_however_it_is_started_another_address_needs_accounts_and_a_known_name():
    command = sys.executable, "-m", "uvicorn", "app:app", "--host", "0.0.0.0", "--port"
    with serving(*command, cwd=ROOT, FOODSEG_HOSTS="Food.example") as server:
        assert server.status("/", **{"X-Forwarded-For": "192.0.2.1"}) == 403
        server.url = server.url.replace("127.0.0.1", "127.0.0.2")
        assert server.status("/") == server.status("/", Host="localhost") == 403
        add_people(None)
        assert server.status("/") == server.status("/", Host="food.example") == 401
        assert server.status("/", Host="study.example") == 400


@pytest.mark.browser
def test_the_wheel_adds_one_name_and_serves_every_page_outside_the_checkout(
    folder, tab, tmp_path, monkeypatch
):
    built = run_python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    assert built.returncode == 0, built.stderr
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert [each.name for each in site.iterdir() if each.suffix != ".dist-info"] == ["foodseg"]
    assert "foodseg = foodseg.cli:main" in next(site.glob("*/entry_points.txt")).read_text()
    assert (site / "foodseg" / ".streamlit" / "config.toml").exists()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(site))
    bundle = run_python("-c", "from foodseg.locations import BUNDLE; print(BUNDLE)").stdout
    assert bundle.strip() == str(site / "foodseg")
    assert run_foodseg("import", "s", folder / "photos" / "meal0.jpg").returncode == 0
    assert run_foodseg("analyze", "s").stdout == "Analysed 1 photo.\n"
    with serving(sys.executable, *STARTS["command"]) as server:
        assert server.status("/present") == server.status("/present/static/presenter.js") == 200
        tab.goto(server.url)
        for file, title, icon, _ in (page for pages in PAGES.values() for page in pages):
            if icon:
                go_to(tab, title)
                heading = {"start": "s", "review": "meal0.jpg"}.get(file, title)
                expect(tab.get_by_role("heading", name=heading, level=1)).to_be_visible()
                wait_until_drawn(tab)
                expect(tab.get_by_test_id("stException")).to_have_count(0)

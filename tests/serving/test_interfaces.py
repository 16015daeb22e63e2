import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from tests.services import program
from typer.testing import CliRunner

import dialoop
from dialoop.cli.main import build_app
from dialoop.core.errors import InputError
from dialoop.serving.notation import read_acts, write_acts

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>bold</b>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    flags = (
        "headless no-sandbox disable-gpu disable-quic no-first-run disable-background-networking "
        "disable-component-update disable-sync disable-dev-shm-usage window-size=1100,700"
    )
    for flag in (*flags.split(), f"user-data-dir={tmp_path_factory.mktemp('chromium')}"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


def texts(browser, selector, count=1):
    def shown(_):
        found = [each.text for each in browser.find_elements(By.CSS_SELECTOR, selector) if each.text]
        return found if len(found) >= count else None

    return WebDriverWait(browser, 60, 0.05).until(shown)


def test_the_chat_page_in_a_browser(start, browser):
    browser.get(start(token="sesame").url)
    assert texts(browser, "#error") == ["This server needs its API token."]
    browser.find_element(By.ID, "token").send_keys("sesame\n")
    assert texts(browser, "#examples button") == ["Hello there", "inform hotel area=north"]

    browser.find_element(By.ID, "line").send_keys(MARKUP + "\n")
    user, bot = texts(browser, "#transcript li", 2)
    assert user == MARKUP
    assert f"heard {MARKUP};" in bot
    assert not browser.find_elements(By.CSS_SELECTOR, "#transcript img, #transcript b")
    assert texts(browser, "#skill") == ["opening"]

    browser.find_elements(By.CSS_SELECTOR, "#examples button")[1].click()
    browser.find_element(By.ID, "send").click()
    assert "|north;" in texts(browser, "#transcript li", 4)[-1]
    assert texts(browser, "#skill") == ["helping"]
    weighed = [each.split() for each in texts(browser, "#alternatives li")]
    assert weighed == [["ask", "70%"], ["greet", "10%"], ["answer", "10%"], ["close", "10%"]]

    browser.find_element(By.ID, "restart").click()
    browser.find_element(By.ID, "line").send_keys("again\n")
    assert "heard again;" in texts(browser, "#transcript li", 2)[1]


def test_the_api_docs_need_no_other_server(start, browser):
    server = start()
    browser.get(f"{server.url}/docs")
    paths = texts(browser, ".opblock-summary-path", 5)
    assert "/v1/conversations/{id}/turns/{n}" in [path.replace("\u200b", "") for path in paths]
    fetched = browser.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
    assert all(address.startswith(server.url) for address in fetched)
    described = server.http.get("/openapi.json").json()["components"]
    assert set(described["schemas"]["Answer"]["required"]) == set(server.turn("c", 0))
    assert described["securitySchemes"]["token"]["scheme"] == "bearer"


@pytest.mark.parametrize(
    ("line", "acts"),
    [
        ("inform hotel area=north, stars=4", [("inform", "hotel", "area", "north"), ("inform", "hotel", "stars", "4")]),
        ("Inform Hotel  Price  Range = cheap ;", [("inform", "hotel", "price range", "cheap")]),
        ("request hotel phone; bye", [("request", "hotel", "phone", ""), ("bye", "general", "", "")]),
        ("request train train id, price", [("request", "train", "train id", ""), ("request", "train", "price", "")]),
        ("inform taxi destination=1 Mill Road, Ely", [("inform", "taxi", "destination", "1 Mill Road, Ely")]),
        ("inform police", [("inform", "police", "", "")]),
        ("request a refund", None),
        ("inform customers about it", None),
        ("I need a hotel; bye", None),
    ],
)
def test_typed_acts(line, acts):
    assert read_acts(line) == acts
    assert not acts or read_acts(write_acts(acts)) == acts


def test_the_python_api_says_what_the_server_says(start, root):
    server, bot = start(), dialoop.load(root)
    conversation = bot.conversation({"shop": "a"})
    for number, text in enumerate(["hi", "ring 415-555-0134", "bye"]):
        with pytest.raises(InputError, match="acts"):
            conversation.send(acts=[["inform"]])
        answer = conversation.send(text).model_dump(mode="json", exclude={"alternatives"})
        assert answer == server.turn("c", number, text=text, context={"shop": "a"})
        conversation = bot.conversation(conversation.context, conversation.memory)
    assert dialoop.load(str(root), "challenger").version == "2"
    assert dialoop.load(next(root.glob("mlflow/**/bundle"))).conversation().send("hi").action == "greet"
    with pytest.raises(InputError, match="no alias 'best'"):
        dialoop.load(root, "best")


def test_chat_in_the_terminal(root):
    typed = "hi \x1b[2J\nnonsense\ninform hotel area=north, stars=4\n/why\nbye\nring 415-555-0134\n"
    result = CliRunner().invoke(build_app(), ["chat", str(root), "--alias", "challenger"], input=typed, color=True)
    assert result.exit_code == 0
    for part in (
        "inform hotel area=north",
        "The bot cannot take nonsense.",
        "[2J|north,4; said greet",
        "skill: helping",
        "70%  answer",
        "heard ring [PHONE]; said ;",
        "captured phone: 415-555-0134",
    ):
        assert part in result.output
    assert "\x1b[2J" not in result.output
    assert not (root / "serving").exists()

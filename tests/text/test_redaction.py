import pytest
from faker import Faker
from hypothesis import given, settings
from hypothesis import strategies as st

from dialoop.text.redaction import redact, redact_many

DETAILS = [
    ("call me on 555-123-4567 after 5", "call me on [PHONE] after 5"),
    ("(977) 625-2661", "[PHONE]"),
    ("+44 (0)20 7946 0958 is best", "[PHONE] is best"),
    ("06.12.34.56.78", "[PHONE]"),
    ("it's 555 0142, thanks", "it's [PHONE], thanks"),
    ("4155550132 10:30 works", "[PHONE] 10:30 works"),
    ("tel4155550132", "tel[PHONE]"),
    ("415\u200b555\u20110132", "[PHONE]"),
    ("five five five, one two three, four five six seven", "[PHONE]"),
    ("oh seven seven double oh nine hundred one two three", "[PHONE]"),
    ("my number is 555 one two three 4567.", "my number is [PHONE]."),
    ("five five five two thousand", "[PHONE]"),
    ("four-one-five five fifty-five twelve thirty-four", "[PHONE]"),
    ("我的电话是13812345678谢谢", "我的电话是[PHONE]谢谢"),
    ("幺三八一二三四五六七八", "[PHONE]"),
    ("\uff11\uff13\uff18\uff11\uff12\uff13\uff14\uff15\uff16\uff17\uff18", "[PHONE]"),
    ("write to Jo.Doe+x@mail.example.co.uk.", "write to [EMAIL]."),
    ("jo dot doe at example dot com", "[EMAIL]"),
    ("jo (at) example (dot) org please", "[EMAIL] please"),
    ("reach me at jdoe at gmail", "reach me at [EMAIL]"),
    ("邮箱是jo@example.cn谢谢", "邮箱是[EMAIL]谢谢"),
    ("add me on WeChat: lily_88", "add me on WeChat: [MESSENGER]"),
    ("my telegram is @jodoe", "my telegram is [MESSENGER]"),
    ("my skype id is bluefalcon", "my skype id is [MESSENGER]"),
    ("I'm jo_doe on instagram", "I'm [MESSENGER] on instagram"),
    ("I'm on insta, its sunny.dayz", "I'm on insta, its [MESSENGER]"),
    ("415-555-0132 415-555-0199", "[PHONE]"),
    ("Leave it with Kwabena Mensah", "Leave it with [NAME]"),
    ("from 1847 West Elm to town", "from [ADDRESS] to town"),
    ("my handle is coolcat", "my handle is [MESSENGER]"),
    ("t.me/jodoe", "[MESSENGER]"),
    ("加我微信abc12345", "加我微信[MESSENGER]"),
    ("qq 48213377", "qq [MESSENGER]"),
    ("4111 1111 1111 1111 exp soon", "[CARD] exp soon"),
    ("378282246310005", "[CARD]"),
    ("the card ending in 4242", "the card ending in [CARD]"),
    ("order #48213 is late", "order [ORDER] is late"),
    ("Order ID: 3348917502", "Order ID: [ORDER]"),
    ("where is ORD-2024-48213?", "where is [ORDER]?"),
    ("order 112-4821337-9920011", "order [ORDER]"),
    ("Your reference number is QWRTZPLK.", "Your reference number is [ORDER]."),
    ("1Z999AA10123456784", "[ORDER]"),
    ("account no. 00482133", "account no. [ACCOUNT]"),
    ("DE89 3704 0044 0532 0130 00", "[ACCOUNT]"),
    ("my user ID is mia_li_3668.", "my user ID is [ACCOUNT]."),
    ("my name is zorblat quux and I need a quote", "my name is [NAME] and I need a quote"),
    ("Hi, I'm Mark.", "Hi, I'm [NAME]."),
    ("This is Oluwaseun Adeyemi-Clarke from upstairs", "This is [NAME] from upstairs"),
    ("Thanks, Mrs. van Dijk!", "Thanks, Mrs. [NAME]!"),
    ("Sarah will be at home", "[NAME] will be at home"),
    ("put it under john smith please", "put it under [NAME] please"),
    ("MY NAME IS JOHN SMITH", "MY NAME IS [NAME]"),
    ("It is for John F. O'Brien's flat", "It is for [NAME]'s flat"),
    ("我叫王小明", "我叫[NAME]"),
    ("I live at 221B Baker Street, London NW1 6XE.", "I live at [ADDRESS]."),
    ("come to 42 maple ave apt 3b tomorrow", "come to [ADDRESS] tomorrow"),
    ("1600 N 5th St., Springfield, IL 62704", "[ADDRESS]"),
    ("the address is 9 Kingsfold", "the address is [ADDRESS]"),
    ("Hauptstraße 12, 10115 Berlin", "[ADDRESS]"),
    ("地址是北京市朝阳区建国路88号3单元501室", "地址是[ADDRESS]"),
]
HARMLESS = [
    "It costs $1,250.00 for 3 bedrooms, or 1000-1500 with the garden",
    "Is 2024-05-20 at 10:30 or 21/05/2024 9.30-11.30 free? 10am-12pm is best",
    "We have raised 2,500,000 dollars since 1998, and I would order 1000 units",
    "It is a 2 hour drive to my 3 bedroom place on the 2nd floor, about 1200 sq ft",
    "Say one thousand two hundred and fifty dollars, not twenty-five thousand five hundred",
    "One or two rooms, maybe three. Oh, and one bathroom",
    "Will Monday do? May I pay the bill in June? I'm Sorry, I hope so",
    "I'm interested in moving. This is urgent. Hi there! Thanks Again",
    "Find us at example.com, or tell me if WhatsApp is easier",
    "My iPhone 13 and my 55-inch TV are broken, see you @ 5pm",
    "人均消费100-150元,评分4.5分,我是想找一家餐馆",
    "Could I have your name, phone number and e-mail address?",
]


@pytest.mark.parametrize(("text", "safe"), DETAILS)
def test_a_detail_becomes_its_placeholder(text, safe):
    assert redact(text).text == safe
    assert redact(safe).text == safe


@pytest.mark.parametrize("text", HARMLESS)
def test_other_text_is_left_alone(text):
    assert redact(text).text == text


@pytest.mark.parametrize(
    ("question", "answer", "safe"),
    [
        ("May I have your name?", "zorblat", "[NAME]"),
        ("Your name and number?", "sure, will baker 555 0142", "sure, [NAME] [PHONE]"),
        ("May I have your name?", "no thanks, just the price", "no thanks, just the price"),
        ("What is the order number?", "48213", "[ORDER]"),
        ("What is the order number?", "7916676427", "[ORDER]"),
        ("What is your budget?", "48213", "48213"),
        ("What is your WeChat?", "it's bluefalcon", "it's [MESSENGER]"),
        ("What is the address?", "9 Kingsfold", "[ADDRESS]"),
        ("请问您贵姓", "王小明", "[NAME]"),
    ],
)
def test_a_bare_answer_is_read_by_its_question(question, answer, safe):
    assert redact(answer, question).text == safe
    assert next(redact_many([answer], [question])).text == safe


def test_contacts_are_captured_and_card_numbers_are_not():
    text = "I'm Ana Ruiz, four one five double five five oh one three two, ana at example dot com, 4111111111111111"
    assert redact(text).captured == {"name": "Ana Ruiz", "phone": "4155550132", "email": "ana@example.com"}


@pytest.mark.parametrize("locale", ["en_US", "en_GB", "de_DE", "fr_FR", "en_IN", "pt_BR", "zh_CN"])
def test_no_generated_contact_survives(locale):
    fake = Faker(locale)
    fake.seed_instance(0)
    for _ in range(100):
        assert redact(f"try {fake.phone_number()} or {fake.email()}").text == "try [PHONE] or [EMAIL]"


@settings(max_examples=200, deadline=None)
@given(st.text())
def test_any_text_gives_one_storable_line(text):
    assert b"\n" not in redact(text, text).text.encode()

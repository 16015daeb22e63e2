import pytest
from tests.cli.calling import call

from dialoop.core.errors import InputError
from dialoop.tasks.logs.catalogue import Catalogue
from dialoop.tasks.logs.catalogue_file import CatalogueFile, drop_examples
from dialoop.tasks.logs.catalogue_flags import asks_for_contact, flags

WRITTEN = """\
# Checked by the sales team.
actions:
  - id: greet
    name: say hello
    proposed:
      - Hello!  # our favourite
      - "Hi: how can I help?"
    examples: [Hello!, Hello there from the night shift]
  - id: welcome
    merge_into: greet
    proposed: [Welcome!]
  - id: price
    cost: 0.1
    proposed: It costs $90.
  - id: upsell
    banned: true
    proposed: [Buy more!]
  - id: my-own
    proposed: ["What is your phone number?"]
"""


@pytest.fixture
def root(tmp_path):
    (tmp_path / "catalogue.yaml").write_text(WRITTEN)
    return tmp_path


def catalogue(root) -> Catalogue:
    return CatalogueFile(root).entries.catalogue([0, 1, 2, 3], ["any"])


def test_edits_shape_the_menu(root):
    found = catalogue(root)
    assert found.menu.prototypes == [0, 0, 1, 2]
    assert [(it.name, it.cost, it.contact_request, it.usable) for it in found.menu.actions] == [
        ("say hello", 0, False, True),
        ("price", 0.1, False, True),
        ("upsell", 0, False, False),
        ("my-own", 0, True, True),
    ]
    assert found.replies(0, preview=True) == ["Hello!", "Hi: how can I help?", "Welcome!"]
    assert found.replies(2, preview=True) == []
    assert found.replies(0, preview=False) == []


def test_approval_holds_back_flagged_wordings_and_keeps_comments(root, capfd):
    unapproved = catalogue(root)
    code, printed, _ = call(capfd, "catalogue", "approve", root)
    assert code == 0
    assert "It costs $90.  [check: price]" in printed
    assert "cannot use 1 of its 4 actions" in printed
    assert [action.usable for action in catalogue(root).menu.actions] == [True, False, False, True]
    call(capfd, "catalogue", "approve", root, "--flagged")
    assert catalogue(root).menu == unapproved.menu
    assert catalogue(root).replies(1, preview=False) == ["It costs $90."]
    assert catalogue(root).replies(2, preview=False) == []
    for comment in ("# Checked by the sales team.", "# our favourite"):
        assert comment in (root / "catalogue.yaml").read_text()
    assert "approved  Welcome!" in call(capfd, "catalogue", "show", root)[1]


def test_an_unknown_id_approves_nothing(root, capfd):
    assert call(capfd, "catalogue", "approve", root, "greet", "gret")[0] == 2
    assert (root / "catalogue.yaml").read_text() == WRITTEN


def test_a_forgotten_turn_leaves_the_examples(root):
    drop_examples(root, {"Hello!", "Hello there from the night shift"})
    assert CatalogueFile(root).entries.actions[0].examples == ("Hello!",)


def test_an_edit_made_meanwhile_is_not_overwritten(root):
    file = CatalogueFile(root)
    file.approve(0, ["Hello!"])
    (root / "catalogue.yaml").write_text(WRITTEN + "    cost: 1\n")
    with pytest.raises(InputError, match="was changed"):
        file.save()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("banned:", "baned:", "did you mean 'banned'"),
        ("merge_into: greet", "merge_into: great", "no action has that id"),
        ("name: say hello", "merge_into: welcome", "circle"),
        ("id: price", "id: greet", "the id 'greet' is taken"),
        ("It costs $90.", "Thanks [NAME]", "holds a placeholder"),
        ('"Hi: how can I help?"', "Hi: how can I help?", "quotation marks"),
        ("cost: 0.1", "cost: [", "cannot be read as YAML"),
    ],
)
def test_a_wrong_edit_is_named(root, old, new, message):
    (root / "catalogue.yaml").write_text(WRITTEN.replace(old, new))
    with pytest.raises(InputError, match=message):
        CatalogueFile(root)


@pytest.mark.parametrize(
    ("wording", "found"),
    [
        ("Our rate is 35 an hour.", ["price"]),
        ("Get 15% off until Friday!", ["discount", "date"]),
        ("We'll call you, guaranteed.", ["promise"]),
        ("明天下单只要99元", ["price", "date"]),
        ("Feel free to ask. We have free slots. May I help?", []),
    ],
)
def test_flags(wording, found):
    assert flags(wording) == found


@pytest.mark.parametrize(
    ("wording", "asks"),
    [
        ("How can we best reach you?", True),
        ("Leave your WhatsApp and we will write.", True),
        ("请留个电话", True),
        ("What is your order number?", False),
        ("Thanks for your number, anything else?", False),
        ("We will call you soon.", False),
    ],
)
def test_contact_requests(wording, asks):
    assert asks_for_contact(wording) == asks

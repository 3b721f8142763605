from collections import Counter

from app.actions import menus
from scripts.write_keys import PAGE, page


def test_no_two_actions_share_a_name_or_a_key():
    actions = [action for menu in menus().values() for action in menu if action]
    uses = Counter(
        word for action in actions for word in (f"name {action.name}", *action.keys.split())
    )
    assert [word for word, count in uses.items() if count > 1] == []


def test_the_key_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "run: python -m scripts.write_keys"

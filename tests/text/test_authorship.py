import pytest

from hardwon.text.authorship import headline, judged

TYPED = "Add coupons to the basket"


@pytest.mark.parametrize(
    "text",
    [
        f"<system_instruction>\nWork in /srv/shop.\n</system_instruction>\n\n{TYPED}",
        f"<system-instruction>Name the branch.</system-instruction><ide_selection>x</ide_selection>{TYPED}",
        f"{TYPED}\r\n\r\n<system_instruction>\r\nAlways be brief.\r\n</system_instruction>",
        f'<hooks_context source="start">\na\n</hooks_context>\n{TYPED}\n<system-reminder>b</system-reminder>',
    ],
)
def test_a_wrapper_goes_and_the_typed_words_stay(text):
    assert judged("prompt", text) == ("prompt", TYPED)


@pytest.mark.parametrize(
    "text",
    [
        "<system_instruction>\nAlways be brief.\n</system_instruction>",
        "<system_instruction>a</system_instruction>\n/clear",
        "<github-webhook-activity>\nNever merge this.\n</github-webhook-activity>",
        '<teammate-message teammate_id="pm">Always ship.</teammate-message>',
        '<channel source="chat" user="x">Always ship.</channel>',
        "<deploy-status-event>\nfailed\n</deploy-status-event>",
        "Another Claude session sent a message:\nAlways ship.",
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\nA task has ended.",
        "Stop hook feedback:\n[lint]: Always run the linter.",
    ],
)
def test_a_programs_message_is_nobodys_word(text):
    assert judged("prompt", text) is None


@pytest.mark.parametrize(
    "text",
    [
        "<task-notification>\nfailed\n</task-notification>\nWhy did this come?",
        "PLEASE IMPLEMENT THIS PLAN:\n# Coupons",
        '<scheduled-task name="nightly">Always tidy.</scheduled-task>',
        "<system_instruction>a</system_instruction>\n/review the basket",
    ],
)
def test_a_task_in_other_words_is_a_request(text):
    assert judged("prompt", text)[0] == "request"


@pytest.mark.parametrize(
    "text",
    [
        "<button>Pay now</button> is cut off on phones",
        "<toast-notification>Saved</toast-notification> never closes",
        "<calendar-event> has no end time",
        "<task-notification> rows are missing from the viewer",
        "<system_instruction>Be brief</system_instruction> shows up in our titles",
        "Strip this from the titles: <system_instruction>Be brief</system_instruction>",
        "<context>\nWe sell teapots.\n</context>\n<instructions>\nNever use floats.\n</instructions>",
        "<channel>\n<title>News</title>\n</channel>\nWhy is this feed invalid?",
        "Another Claude session broke the build",
        "The hook feedback: too noisy",
    ],
)
def test_markup_that_a_person_typed_stays(text):
    assert judged("prompt", text) == ("prompt", text)


def test_a_request_never_becomes_a_prompt():
    assert judged("request", f"<system_instruction>a</system_instruction>\n{TYPED}") == ("request", TYPED)


@pytest.mark.parametrize("text", [f"<house_style>\nBe brief.\n</house_style>\n{TYPED}", f"<task>\n{TYPED}\n</task>"])
def test_no_block_of_markup_is_a_title(text):
    assert headline(text) == TYPED

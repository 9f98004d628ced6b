import zipfile

import pytest

from tests.support.logs import SAMPLES, Reading

EXPORT = SAMPLES / "claude-ai/conversations.json"


def test_reasoning_and_attachments_are_left_out_and_no_call_is_a_command():
    reading = Reading(EXPORT)
    assert reading.story == [
        ("prompt", "How should I round VAT in a café’s till?"),
        ("other", "Try both", "failed"),
        ("reply", "Round once, per invoice."),
        ("prompt", "Name a currency with no cents."),
        ("reply", "The yen."),
    ]
    assert [session.title for session in reading.sessions.values()] == ["Rounding VAT", ""]


@pytest.mark.parametrize("folder", ["", "data-2026-03-01/"])
def test_the_zip_is_told_from_chatgpts_and_reads_the_same(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{folder}users.json", "[]")
        archive.write(EXPORT, f"{folder}conversations.json")
    reading = Reading(tmp_path / "export.zip")
    assert (reading.format, reading.events) == ("claude-ai", Reading(EXPORT).events)

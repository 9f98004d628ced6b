import subprocess
import uuid

import pytest

from tests.support.stories import Live, Story


class Worked(Story):
    """A logged session whose edits also happen to the files."""

    def __init__(self, folder, **options):
        super().__init__(folder, **options)
        self.root = folder

    def writes(self, file, text):
        (self.root / file).parent.mkdir(parents=True, exist_ok=True)
        (self.root / file).write_text(text)
        return self.calls("Write", {"file_path": f"{self.folder}/{file}", "content": text})

    def replaces(self, file, old, new):
        text = (self.root / file).read_text()
        assert text.count(old) == 1
        (self.root / file).write_text(text.replace(old, new))
        return self.edits(file, old, new)


class Working(Live):
    """A live session that does each thing between the two hooks of its call."""

    def __init__(self, folder):
        super().__init__(folder)
        self.root = folder

    def does(self, tool, arguments, act):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": "toolu_" + uuid.uuid4().hex}
        told = self.send("PreToolUse", **call)
        act()
        self.send("PostToolUse", **call, tool_response={})
        return told

    def writes(self, file, text):
        path = self.root / file
        return self.does("Write", {"file_path": str(path), "content": text}, lambda: path.write_text(text))

    def replaces(self, file, old, new):
        path = self.root / file
        arguments = {"file_path": str(path), "old_string": old, "new_string": new}
        return self.does("Edit", arguments, lambda: path.write_text(path.read_text().replace(old, new)))

    def shell(self, command):
        command = command.replace("git commit", "git -c user.name=dev -c user.email=dev@example.com commit")
        subprocess.run(command, shell=True, cwd=self.root, check=True, capture_output=True)
        self.runs(command)


@pytest.fixture
def worked(project):
    """Each new session begins after the one before."""
    days = iter(range(1000, 0, -1))
    return lambda request="Work on the cart totals", **options: Worked(
        options.pop("folder", project), days_ago=next(days) / 100, **options
    ).asks(request)


@pytest.fixture
def working(project):
    def start(request="Work on the cart totals"):
        session = Working(project)
        session.told = session.asks(request)
        return session

    return start

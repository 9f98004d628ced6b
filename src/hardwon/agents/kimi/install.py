"""Sets Kimi Code up: `[[hooks]]` tables in `config.toml`, and the MCP server."""

from typing import Any

import tomlkit

from hardwon.agents.fields import mapping, mappings
from hardwon.agents.installer import InstallTarget, PlannedEdit, is_hook_command
from hardwon.agents.kimi import NAME, config_folder
from hardwon.agents.kimi.hooks import MOMENTS
from hardwon.agents.settings.described import Settings, timeouts
from hardwon.agents.settings.toml_edit import TomlFile
from hardwon.core.model import Json


class _Kimi(Settings):
    def install_hooks(self, site: InstallTarget) -> list[PlannedEdit]:
        file, command = self._file(site), site.hook_command(NAME)
        ours = [hook for hook in mappings(file.value) if _is_ours(hook)]
        tuned = {hook.get("event"): hook for hook in reversed(ours)}  # a timeout or matcher is the user's
        wanted = [
            tuned.get(event, {"event": event, "command": "", "timeout": timeout}) | {"command": command}
            for event, timeout in timeouts(MOMENTS).items()
        ]
        if len(ours) == len(wanted) and all(hook in ours for hook in wanted):
            return []
        return _replaced(file, wanted, f"run {site.launcher} on {', '.join(MOMENTS)}")

    def uninstall_hooks(self, site: InstallTarget) -> list[PlannedEdit]:
        is_set_up = any(map(_is_ours, mappings((file := self._file(site)).value)))
        return _replaced(file, [], "remove Hardwon's hooks") if is_set_up else []

    def commands(self, site: InstallTarget, event: str) -> list[str]:
        hooks = mappings(self._file(site).value)
        return [hook["command"] for hook in hooks if _is_ours(hook) and hook.get("event") == event]

    def _file(self, site: InstallTarget) -> TomlFile:
        return TomlFile(self.path(site, "config.toml"), "hooks", list, "[[hooks]]")


def _is_ours(hook: object) -> bool:
    return is_hook_command(mapping(hook).get("command"), NAME)


def _replaced(file: TomlFile, hooks: list[Json], description: str) -> list[PlannedEdit]:
    def edit(document: Any) -> None:
        listed = document.setdefault("hooks", [])
        for index in reversed([index for index, hook in enumerate(listed) if _is_ours(hook)]):
            del listed[index]
        listed.extend(hooks)

    theirs = file.without(lambda table: any(map(_is_ours, mappings(table.get("hooks")))))
    blocks = ("[[hooks]]\n" + tomlkit.dumps(hook) for hook in hooks)
    return file.edited(edit, file.followed_by(theirs, *blocks), description)


INSTALLER = _Kimi(NAME, config_folder, MOMENTS)

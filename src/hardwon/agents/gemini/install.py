"""Sets Gemini CLI up as an extension, whose hooks run in every folder."""

from pathlib import Path

from hardwon.agents.fields import strings
from hardwon.agents.gemini import NAME, config_folder
from hardwon.agents.gemini.hooks import MOMENTS
from hardwon.agents.installer import InstallTarget
from hardwon.agents.settings import layers
from hardwon.agents.settings.described import EXTENSION, Extension
from hardwon.agents.settings.file import read
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.core.errors import ConfigError
from hardwon.core.findings import Check


class _Gemini(Extension):
    def checks(self, site: InstallTarget) -> list[Check]:
        path = self.path(site, "settings.json")
        try:
            JsonDocument(read(path).text, str(path))
        except ConfigError as error:
            found = [Check("settings", "broken", str(error), "Correct it: Gemini CLI does not start until then.")]
        else:
            found = _switches(site, path)
        return found + super().checks(site)


def _switches(site: InstallTarget, own: Path) -> list[Check]:
    folder = layers.system_folder(
        site, linux="etc/gemini-cli", mac="Library/Application Support/GeminiCli", windows="C:/ProgramData/gemini-cli"
    )
    system = Path(site.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or folder / "settings.json")
    defaults = Path(site.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json"))
    files = [defaults, own, *(top / ".gemini/settings.json" for top in layers.project_folders(site)), system]
    ours = {EXTENSION, *site.own_commands(NAME)}
    obstacles = [
        *(one for one in layers.deciding(files, "hooksConfig.enabled") if one.value is False),
        *(one for one in layers.found(files, "hooksConfig.disabled") if ours.intersection(strings(one.value))),
        # It lists the sources that extensions may be installed from, and ours has none.
        *(one for one in layers.deciding(files, "security.allowedExtensions") if one.value),
    ]
    return [layers.obstacle(one, [system]) for one in obstacles]


INSTALLER = _Gemini(NAME, config_folder, MOMENTS)

"""Sets Aider up. It has no hooks, but reads the files that `read` lists in `~/.aider.conf.yml` for every request.

That list applies in every project, so it gets the brief file of the global memories alone.
"""

from pathlib import Path

from hardwon.agents import brief_file
from hardwon.agents.fields import user_home
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe
from hardwon.agents.settings.file import SettingsFile, read
from hardwon.agents.settings.yaml_list import YamlList
from hardwon.core import config
from hardwon.core.findings import Check
from hardwon.core.home import Home

_PER_PROJECT = (
    'For the memories of a project, start it there with `aider --read "$(hardwon context --file)"`. '
    "That replaces the `read` list in your settings."
)


def detected(site: InstallTarget) -> bool:
    return _settings(site).exists() or (user_home(site.environ) / ".aider").is_dir() or site.has_program("aider")


def install(site: InstallTarget) -> list[PlannedEdit]:
    (file, listed), brief = _open(site), Home(site.home).global_brief
    if [listed.items[index] for index in _ours(listed)] != [site.with_tilde(brief)]:
        _remove_ours(listed)
        listed.append(site.with_tilde(brief))
    created = (
        [] if brief.exists() else [PlannedEdit(brief, None, b"", "the global memories, which Hardwon keeps up to date")]
    )
    return [*created, *file.changed_to(listed.text, f"add {brief} to `read`", (_PER_PROJECT,))]


def uninstall(site: InstallTarget) -> list[PlannedEdit]:
    """The brief files stay with the memory: the user may have named them elsewhere."""
    file, listed = _open(site)
    _remove_ours(listed)
    return file.changed_to(listed.text, "take the brief file out of `read`")


def checks(site: InstallTarget) -> list[Check]:
    if config.load(site.home, site.environ).exclude:
        detail = "The global brief file is kept empty, because Aider would read it in your excluded projects too."
        return [Check("brief", "warning", detail, _PER_PROJECT)]
    if site.environ.get("AIDER_READ"):
        mend = f"Add {Home(site.home).global_brief} to it, or unset it."
        return [Check("brief", "warning", f"AIDER_READ replaces the list in {_settings(site)}.", mend)]
    return [Check("brief", "ok", f"Aider is set to read {Home(site.home).global_brief}.")]


def probe(site: InstallTarget, session: str, folder: Path, prompt: str) -> Probe | None:
    return None


def _settings(site: InstallTarget) -> Path:
    return user_home(site.environ) / ".aider.conf.yml"


def _open(site: InstallTarget) -> tuple[SettingsFile, YamlList]:
    file = read(_settings(site))
    return file, YamlList(file.text, str(file.path), "read")


def _ours(listed: YamlList) -> list[int]:
    return [index for index, item in enumerate(listed.items) if brief_file.is_for_everywhere(item)]


def _remove_ours(listed: YamlList) -> None:
    for index in reversed(_ours(listed)):
        listed.remove(index)

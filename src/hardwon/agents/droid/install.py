"""Sets Droid up. An event in `hooks.json` hides the same one in `settings.json`, so ours goes where the user's is."""

from hardwon.agents.droid import NAME, config_folder
from hardwon.agents.droid.hooks import MOMENTS
from hardwon.agents.installer import InstallTarget
from hardwon.agents.settings import layers
from hardwon.agents.settings.described import Settings
from hardwon.agents.settings.hook_table import HookTable
from hardwon.core.findings import Check


class _Droid(Settings):
    def tables(self, site: InstallTarget) -> list[HookTable]:
        own = self.path(site, "hooks.json")
        return [
            *super().tables(site),
            HookTable(own if own.exists() else self.path(site, "hooks/hooks.json"), NAME, ()),
        ]

    def checks(self, site: InstallTarget) -> list[Check]:
        files = [table.file.path for table in self.tables(site)]
        decided = layers.deciding(files, "hooks.hooksDisabled", "hooksDisabled")
        return [layers.obstacle(one) for one in decided if one.value is True]


INSTALLER = _Droid(NAME, config_folder, MOMENTS)

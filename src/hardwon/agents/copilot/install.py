"""Sets Copilot CLI up. The hooks go into `settings.json`, since VS Code would also run those in the `hooks` folder."""

from hardwon.agents.copilot import NAME, config_folder
from hardwon.agents.copilot.hooks import MOMENTS
from hardwon.agents.settings.described import Settings

INSTALLER = Settings(
    NAME, config_folder, MOMENTS, "mcp-config.json", off_switch="disableAllHooks", project_folder=".github/copilot"
)

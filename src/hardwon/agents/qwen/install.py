"""Sets Qwen Code up as an extension."""

from hardwon.agents.qwen import NAME, config_folder
from hardwon.agents.qwen.hooks import MOMENTS
from hardwon.agents.settings.described import Extension

INSTALLER = Extension(
    NAME,
    config_folder,
    MOMENTS,
    off_switch="disableAllHooks",
    project_folder=".qwen",
    off_variables=("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"),
)

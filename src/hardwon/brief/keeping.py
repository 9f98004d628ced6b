"""Keeps the briefs that lie in files up to date."""

from hardwon.brief import copies, files
from hardwon.core import diagnostics
from hardwon.core.errors import ConfigError
from hardwon.core.home import Home
from hardwon.runtime.runtime import Runtime


def refresh_brief_files(runtime: Runtime) -> None:
    wanted = Home(runtime.config.home).briefs.is_dir()
    if not wanted and not runtime.database.shared:
        return

    try:
        if wanted:
            files.refresh(runtime.store, runtime.config.home)
        if runtime.database.shared:
            copies.refresh(runtime.store, runtime.config)
    except (OSError, ConfigError) as error:
        diagnostics.report(runtime.config.home, "writing the brief files", error)

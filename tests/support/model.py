"""`python -m tests.support.model FOLDER` fetches the default model into FOLDER, for HARDWON_TEST_MODEL."""

import shutil
import sys
import tempfile
from pathlib import Path

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.providers import embeddings, model_folder


def fetch_into(folder):
    if model_folder.ModelFolder(folder).is_intact():
        return
    with tempfile.TemporaryDirectory() as home:
        config = Config(Path(home))
        embeddings.fetch(config)
        shutil.copytree(model_folder.locate(config).path, folder, dirs_exist_ok=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        fetch_into(Path(sys.argv[1]))
    except ProviderError as error:
        sys.exit(str(error))

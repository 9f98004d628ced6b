"""Downloads a model from the Hugging Face hub: whole or not at all, anonymously, and into our home alone."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import HfFileMetadata, constants, errors

from hardwon.core.errors import ProviderError
from hardwon.core.files import locked, private_folder
from hardwon.core.findings import Progress
from hardwon.core.redact import redact
from hardwon.providers.local import LocalEmbedder
from hardwon.providers.model_folder import SETTINGS, TOKENIZER, WEIGHTS, ModelFolder
from hardwon.text.plain import one_line

_CLIENT_SETTINGS = {
    "HF_HUB_DISABLE_TELEMETRY": True,
    "HF_HUB_DISABLE_XET": True,  # That transport keeps a cache and logs of its own under HOME.
    "DOWNLOAD_CHUNK_SIZE": 1 << 18,  # Progress is reported once a chunk, and the default is half of our model.
}


def download(folder: ModelFolder, progress: Progress) -> None:
    draft = replace(folder, path=folder.path.with_name(f".{folder.path.name}.part"))
    try:
        with locked(folder.path.with_name(f".{folder.path.name}.lock")), _private_client():
            if folder.is_intact():  # Another process fetched it while we waited.
                return
            try:
                _fill(draft, progress)
                shutil.rmtree(folder.path, ignore_errors=True)
                os.replace(draft.path, folder.path)
            finally:
                shutil.rmtree(draft.path, ignore_errors=True)
    except Exception as error:  # The client's network errors change class between its versions.
        raise ProviderError(f"Cannot download the embedding model {folder.hub_name}: {_explained(error)}") from error


def _fill(draft: ModelFolder, progress: Progress) -> None:
    shutil.rmtree(draft.path, ignore_errors=True)  # left by a killed download
    cache = private_folder(draft.path / ".cache")
    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    files = _list_files(draft.hub_name, endpoint)
    done, total = 0, sum(file.size or 0 for file in files.values())
    progress(done, total)
    for name, file in files.items():
        huggingface_hub.hf_hub_download(
            draft.hub_name,
            name,
            local_dir=draft.path,
            cache_dir=cache,
            token=False,
            endpoint=endpoint,
            tqdm_class=_reporter(progress, done, total),
        )
        _verify(draft.path / name, file)
        done += file.size or 0
    shutil.rmtree(cache)
    LocalEmbedder(draft.hub_name, draft.layout(), "Choose another embeddings_model.").close()
    draft.write_receipt()
    progress(total, total)


def _list_files(model: str, endpoint: str | None) -> dict[str, HfFileMetadata]:
    """Asks for each file by name and without retries, so mirrors work and a missing network shows at once."""

    def present(name: str) -> dict[str, HfFileMetadata]:
        url = huggingface_hub.hf_hub_url(model, name, endpoint=endpoint)
        try:
            return {name: huggingface_hub.get_hf_file_metadata(url, token=False, endpoint=endpoint)}
        except errors.HfHubHTTPError as error:
            if error.response.status_code != 404:
                raise
            return {}

    files = present(TOKENIZER)
    weights = next(filter(None, map(present, WEIGHTS)), None) if files else None
    if not weights:
        raise ProviderError(f"the hub has no model of that name with {TOKENIZER} and ONNX weights. Check the name.")
    for name in (*SETTINGS, f"{next(iter(weights))}_data"):  # Large models keep their weights beside the graph.
        files |= present(name)
    return files | weights


def _verify(path: Path, file: HfFileMetadata) -> None:
    if len(file.etag or "") == 64:  # The hub's tag for a large file is its SHA-256.
        with path.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != file.etag:
                raise ProviderError(f"{path.name} arrived damaged. Run `hardwon setup` again.")


def _reporter(progress: Progress, before: int, total: int) -> Any:
    """The client reports progress only to something shaped like a tqdm bar."""

    class Bar(contextlib.nullcontext[Any]):
        def __init__(self, **options: Any) -> None:
            super().__init__(self)
            self.done = before + int(options.get("initial") or 0)

        def update(self, count: int) -> None:
            self.done += count
            progress(min(self.done, total), total)

    return Bar


@contextlib.contextmanager
def _private_client() -> Iterator[None]:
    """The client reads its variables at import, which a program that embeds us may have done already."""
    settings = vars(constants)
    before = {name: settings[name] for name in _CLIENT_SETTINGS}
    settings.update(_CLIENT_SETTINGS)
    try:
        yield
    finally:
        settings.update(before)


def _explained(error: Exception) -> str:
    if isinstance(error, ProviderError):
        return str(error)
    if isinstance(error, errors.HfHubHTTPError):
        status = error.response.status_code
        if status in (401, 403):
            return f"the hub answered {status}, so there is no public model of that name. Check embeddings_model."
        return f"the hub answered {status}. Run `hardwon setup` again later."
    cause = one_line(redact(str(error)), 200).rstrip(".") or type(error).__name__
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError | TimeoutError):
        return f"{cause}. Check that the folder is writable and that the disk has room."
    return f"{cause}. Check the network and run `hardwon setup` again, or set embeddings_model to a model's folder."

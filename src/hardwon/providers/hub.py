"""Downloads a model from the Hugging Face hub: whole or not at all, anonymously, and into our home alone."""

import hashlib
import os
import shutil
from dataclasses import dataclass, replace

import httpx2

from hardwon.core.errors import ProviderError
from hardwon.core.files import locked, open_private
from hardwon.core.findings import Progress
from hardwon.core.redact import redact
from hardwon.providers.http import open_client, parse_url
from hardwon.providers.local import LocalEmbedder
from hardwon.providers.model_folder import DEFAULT_MODEL, SETTINGS, TOKENIZER, WEIGHTS, ModelFolder
from hardwon.text.plain import one_line

# Vectors are filed under a model's name, so everyone must get the same files under the default one.
_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
_CHECKSUMS = {
    (DEFAULT_MODEL, TOKENIZER): "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    (DEFAULT_MODEL, WEIGHTS[0]): "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_SILENT_SECONDS = 60


@dataclass(frozen=True, slots=True)
class _File:
    url: str
    size: int
    sha256: str  # empty where it is not known


def download(folder: ModelFolder, progress: Progress) -> None:
    draft = replace(folder, path=folder.path.with_name(f".{folder.path.name}.part"))
    try:
        with locked(folder.path.with_name(f".{folder.path.name}.lock")):
            if folder.is_intact():  # Another process fetched it while we waited.
                return
            try:
                _fill(draft, progress)
                shutil.rmtree(folder.path, ignore_errors=True)
                os.replace(draft.path, folder.path)
            finally:
                shutil.rmtree(draft.path, ignore_errors=True)
    except (ProviderError, OSError, httpx2.HTTPError) as error:
        raise ProviderError(f"Cannot download the embedding model {folder.hub_name}: {_explained(error)}") from error


def _fill(draft: ModelFolder, progress: Progress) -> None:
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true"):
        raise ProviderError("HF_HUB_OFFLINE is set. Unset it and run `hardwon setup` again.")
    shutil.rmtree(draft.path, ignore_errors=True)  # left by a killed download
    hub = os.environ.get("HF_ENDPOINT", "").rstrip("/") or "https://huggingface.co"
    with open_client(parse_url(hub, "HF_ENDPOINT"), follow_redirects=True, timeout=_SILENT_SECONDS) as client:
        client.headers["Accept-Encoding"] = "identity"  # so that the sizes are the files' own
        files = _list_files(client, hub, draft.hub_name)
        done, total = 0, sum(file.size for file in files.values())
        progress(done, total)
        for name, file in files.items():
            digest = hashlib.sha256()
            with client.stream("GET", file.url) as response, open_private(draft.path / name, "wb") as copy:
                for chunk in response.raise_for_status().iter_bytes(1 << 18):
                    done += copy.write(chunk)
                    digest.update(chunk)
                    progress(min(done, total), total)
            if file.sha256 not in ("", digest.hexdigest()):
                raise ProviderError(f"{name} arrived damaged. Run `hardwon setup` again.")
    LocalEmbedder(draft.hub_name, draft.layout(), "Choose another embeddings_model.").close()
    draft.write_receipt()


def _list_files(client: httpx2.Client, hub: str, model: str) -> dict[str, _File]:
    """Asks for each file by name, so that mirrors work. All are of one commit: the pinned one, or the newest."""
    revision = _REVISIONS.get(model, "")

    def present(name: str) -> dict[str, _File]:
        nonlocal revision
        response = client.head(f"{hub}/{model}/resolve/{revision or 'main'}/{name}")
        if response.status_code == 404:
            return {}
        size = response.raise_for_status().headers.get("content-length", "")
        said = (response.history or [response])[0].headers  # by the hub, which sends large files from elsewhere
        revision = revision or said.get("x-repo-commit", "main")
        tag = said.get("x-linked-etag", said.get("etag", "")).strip('"')  # for a large file, its SHA-256
        sha256 = _CHECKSUMS.get((model, name), tag if len(tag) == 64 else "")
        return {name: _File(f"{hub}/{model}/resolve/{revision}/{name}", int(size) if size.isdecimal() else 0, sha256)}

    files = present(TOKENIZER)
    weights = next(filter(None, map(present, WEIGHTS)), None) if files else None
    if not weights:
        raise ProviderError(f"the hub has no model of that name with {TOKENIZER} and ONNX weights. Check the name.")
    for name in (*SETTINGS, f"{next(iter(weights))}_data"):  # Large models keep their weights beside the graph.
        files |= present(name)
    return files | weights


def _explained(error: Exception) -> str:
    if isinstance(error, ProviderError):
        return str(error)
    if isinstance(error, httpx2.HTTPStatusError):
        status = error.response.status_code
        if status in (401, 403):
            return f"the hub answered {status}, so there is no public model of that name. Check embeddings_model."
        return f"the hub answered {status}. Run `hardwon setup` again later."
    cause = one_line(redact(str(error)), 200).rstrip(".") or type(error).__name__
    if isinstance(error, OSError):
        return f"{cause}. Check that the folder is writable and that the disk has room."
    return f"{cause}. Check the network and run `hardwon setup` again, or set embeddings_model to a model's folder."

"""Opens the embedding model that the settings name. A provider's libraries are imported only when it is used."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.providers import engine, model_folder

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder

_REMOTE_DEFAULTS = {"ollama": "all-minilm", "openai": "text-embedding-3-small"}


def model_name(config: Config) -> str:
    """What `Embedder.model` will be, without loading anything. Empty when embeddings are off."""
    if config.embeddings == "off":
        return ""
    if config.embeddings == "local":
        return "local:" + model_folder.locate(config).identity()
    name = config.embeddings_model or _REMOTE_DEFAULTS[config.embeddings]
    # To Ollama, a name with and without `:latest` is one model.
    return f"{config.embeddings}:{name.removesuffix(':latest') if config.embeddings == 'ollama' else name}"


def open_embedder(config: Config, *, threads: int = 1, hurried: bool = False) -> "Embedder":
    """Makes no request. `threads` is how many cores a local model may use: keep to one in the background.

    `hurried` is for hooks, which cannot wait for a service to load its model.
    """
    if config.embeddings == "off":
        raise ProviderError('Embeddings are off. To search by meaning too, set embeddings = "local".')
    if config.embeddings == "local":
        folder = model_folder.locate(config)
        engine.require()
        layout = folder.layout()  # A missing model is reported before the slow import.
        from hardwon.providers.local import LocalEmbedder

        return LocalEmbedder(model_name(config), layout, folder.mend, threads)
    from hardwon.providers.remote import OllamaEmbedder, OpenAIEmbedder

    name = config.embeddings_model or _REMOTE_DEFAULTS[config.embeddings]
    named = (model_name(config), name, config.embeddings_url, config.embeddings_api_key)
    return OllamaEmbedder(*named, hurried=hurried) if config.embeddings == "ollama" else OpenAIEmbedder(*named)


def fetch(config: Config, progress: Callable[[int, int], None] | None = None) -> None:
    """Get the local model and what runs it, where missing. `progress` is told the bytes done and the total."""
    if config.embeddings != "local":
        return
    if not engine.is_installed():
        engine.install()
    folder = model_folder.locate(config)
    if folder.hub_name and not folder.is_intact():
        from hardwon.providers.hub import download

        download(folder, progress or (lambda done, total: None))

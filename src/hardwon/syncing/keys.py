"""Encrypts the folder's files with libsodium: XSalsa20-Poly1305, under a key that Argon2id makes of a passphrase.

A sealed file starts with the salt of its key. Machines that each began before they saw the other's files have a salt
each, so a home keeps several keys. It never keeps the passphrase.
"""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path

from nacl.exceptions import CryptoError
from nacl.pwhash import argon2id
from nacl.secret import SecretBox

from hardwon.core.errors import InvalidInput, NeedsPassphrase, SyncError
from hardwon.core.files import replacing
from hardwon.core.home import Home
from hardwon.syncing.folder import SyncFolder

_SALT, _KEY = 16, 32  # bytes
_PASSES, _MEMORY = 3, 64 * 2**20  # part of the format: other values give another key
_SHORTEST = 8


class Keys:
    def __init__(self, home: Path, folder: SyncFolder) -> None:
        self._file, self._folder = Home(home).sync_keys, folder
        self._keys: dict[bytes, bytes] = {}  # by salt. The first seals
        with suppress(FileNotFoundError):
            kept = self._file.read_bytes()
            self._keys = {kept[at : at + _SALT]: kept[at + _SALT :][:_KEY] for at in range(0, len(kept), _SALT + _KEY)}

    def __bool__(self) -> bool:
        return bool(self._keys)

    def require(self) -> None:
        if self._folder.is_encrypted() and not self:
            raise self._locked()

    def seal(self, data: bytes) -> bytes:
        salt, key = next(iter(self._keys.items()))
        return salt + SecretBox(key).encrypt(data)

    def open(self, sealed: bytes) -> bytes:
        if key := self._keys.get(sealed[:_SALT]):
            with suppress(CryptoError):
                return SecretBox(key).decrypt(sealed[_SALT:])
        raise self._locked()

    def mark_folder(self) -> None:
        """An empty sealed file that stays, by which other machines know the folder and test a passphrase."""
        if self and not any(map(self._folder.is_own, self._folder.keys())):
            self._folder.write(None, self.seal(b""), is_sealed=True)

    def unlock(self, passphrase: str) -> None:
        """Make the keys of the folder's files, or its first. Nothing is kept unless the passphrase opens them all."""
        folder, words = self._folder, unicodedata.normalize("NFKC", passphrase).strip()
        sealed = list(filter(None, map(folder.read, folder.keys())))
        if not sealed and folder.is_encrypted():
            raise SyncError(
                f"The key's file has not arrived in {folder.top} yet. Try again when the folder has synced."
            )
        if not sealed and len(words) < _SHORTEST:
            raise InvalidInput(f"A passphrase has at least {_SHORTEST} characters.")
        salts = sorted({one[:_SALT] for one in sealed} or {os.urandom(_SALT)})
        self._keys = {
            salt: argon2id.kdf(_KEY, words.encode(errors="replace"), salt, _PASSES, _MEMORY) for salt in salts
        }
        try:
            for one in sealed:
                self.open(one)
        except NeedsPassphrase:
            raise NeedsPassphrase(f"The passphrase is wrong for {folder.top}, so nothing was changed.") from None
        with replacing(self._file, sync=True) as file:
            file.writelines(salt + key for salt, key in self._keys.items())

    def _locked(self) -> NeedsPassphrase:
        return NeedsPassphrase(
            f"{self._folder.top} is encrypted, and this machine lacks a key. "
            "Run `hardwon sync --encrypt` with the folder, and give the passphrase."
        )

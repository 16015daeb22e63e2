"""Lets a repeated request be recognised, and its reply repeated, without storing what either said."""

import hmac
import secrets

import msgspec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from dialoop.serving.messages import TurnRequest

_canonical = msgspec.json.Encoder(order="sorted").encode
_NONCE = 12


class Seal:
    """Derived from the secret and from what a request means: spacing, key order and empty fields do not count."""

    def __init__(self, secret: bytes, conversation_id: str, number: int, request: TurnRequest) -> None:
        fields = (request.text, request.acts, request.context, request.user_id)
        digest = hmac.digest(
            secret, _canonical([conversation_id, number, *(each or None for each in fields)]), "sha512"
        )
        self.fingerprint, self._key = digest[:16].hex(), digest[32:]

    def lock(self, text: str) -> bytes:
        """Only someone who sends the same request again can read it, for the key is stored nowhere."""
        nonce = secrets.token_bytes(_NONCE)
        return nonce + AESGCM(self._key).encrypt(nonce, text.encode(), None)

    def unlock(self, sealed: bytes) -> str:
        return AESGCM(self._key).decrypt(sealed[:_NONCE], sealed[_NONCE:], None).decode()

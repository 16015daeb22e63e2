"""Who may call the service: anyone on this machine, or whoever has the token."""

import hmac
import ipaddress
import os
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from dialoop.serving.messages import Refusal

TOKEN_VARIABLE = "DIALOOP_API_TOKEN"


def api_token() -> str | None:
    return os.environ.get(TOKEN_VARIABLE, "").strip() or None  # a secret read from a file often ends in a newline


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def authorise(headers: Headers, token: str | None) -> None:
    if token:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode("latin-1"), token.encode()):
            raise Refusal(401, "Send the server's API token in a header: 'Authorization: Bearer TOKEN'.")
    # Any web page can have its own name point to 127.0.0.1, and a browser would then let it call this server.
    elif not _names_this_machine(headers.get("host", "localhost")):
        raise Refusal(403, f"This server answers only as localhost. To reach it by another name, set {TOKEN_VARIABLE}.")


@lru_cache(maxsize=16)
def _names_this_machine(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False

"""How a client reaches a guarded server. The files are those of p2o-client's flags."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass

from p2o_client._errors import InvalidInputError, UnavailableError
from p2o_client._sources import AnyPath, as_path


def _unfit(name: str, path: AnyPath, fault: str) -> UnavailableError:
    return UnavailableError.of("BAD_CREDENTIALS", f"{name}={str(path)!r} {fault}", "Check the file.")


def _read(name: str, path: AnyPath) -> bytes:
    try:
        return as_path(path).read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError as failure:
        raise _unfit(name, path, f"cannot be read: {failure.strerror}") from None


def _pem(name: str, path: AnyPath | None, label: str) -> bytes | None:
    if path is None:
        return None
    text = _read(name, path)
    if f"{label}-----".encode() not in text or b"ENCRYPTED" in text:
        raise _unfit(name, path, f"holds no unencrypted PEM {label.lower()}")
    return text


def _is_loopback(host: str) -> bool:
    """No name but localhost counts, as it may resolve to something else by the time of the call."""
    try:
        if bracketed := re.fullmatch(r"\[([^%]*)\]", host):
            address = ipaddress.IPv6Address(bracketed[1])
            return (address.ipv4_mapped or address).is_loopback
        return ipaddress.IPv4Address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Credentials:
    token_file: AnyPath | None
    tls: bool
    tls_ca: AnyPath | None
    tls_cert: AnyPath | None
    tls_key: AnyPath | None
    insecure: bool

    def tls_texts(self, address: str) -> tuple[bytes | None, bytes | None, bytes | None] | None:
        """The authorities, the key and the certificate, or None for a plain connection."""
        if (self.tls_cert is None) != (self.tls_key is None):
            raise InvalidInputError.of("USAGE", "tls_cert and tls_key go together", "Give both, or neither.")
        texts = (
            _pem("tls_ca", self.tls_ca, "CERTIFICATE"),
            _pem("tls_key", self.tls_key, "PRIVATE KEY"),
            _pem("tls_cert", self.tls_cert, "CERTIFICATE"),
        )
        implied = any(texts) or address.strip().lower().startswith(("https://", "grpcs://"))
        return texts if self.tls or implied else None

    def require_safe_in_the_clear(self, address: str) -> None:
        if self.token_file is not None and not self.insecure and not _is_loopback(address.rpartition(":")[0]):
            raise InvalidInputError.of(
                "USAGE",
                f"the token would travel unencrypted to {address}",
                "Pass tls=True or tls_ca. If a service mesh encrypts the traffic, pass insecure=True.",
            )

    def metadata(self) -> list[tuple[str, str]]:
        """Reads the token anew, so that a long-lived client follows its rotation."""
        if self.token_file is None:
            return []
        lines = (line.strip() for line in _read("token_file", self.token_file).splitlines())
        first = next((line for line in lines if line and not line.startswith(b"#")), b"")
        token = re.fullmatch(rb"(?:[!-~]+:\s+)?(?i:bearer +)?([!-~]+)", first)
        if not token or re.fullmatch(rb"\S+:", first):  # The latter is a name alone.
            raise _unfit("token_file", self.token_file, "does not start with a token of visible ASCII")
        return [("authorization", f"Bearer {token[1].decode()}")]

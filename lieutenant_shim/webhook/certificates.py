"""This module makes and renews the webhook's own certificate.

Each certificate has a CA of its own, whose key signs once and is not kept.
"""

import ipaddress
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

LIFETIME = timedelta(days=365)
OVERLAP = timedelta(days=120)
"""A certificate is replaced this long before its end. Its CA stays trusted until then."""

_CLOCK_SKEW = timedelta(hours=1)
_PEM = serialization.Encoding.PEM


class Credentials(NamedTuple):
    """A certificate comes with its private key and the CAs that the API server should trust, each in PEM."""

    authorities: bytes = b""
    certificate: bytes = b""
    key: bytes = b""


def renewed(old: Credentials, hosts: Iterable[str], now: datetime) -> Credentials:
    """Return `old` while it is good for these hosts, and else a new certificate with the old CAs beside its own."""
    wanted = [_subject_name(host) for host in sorted(set(hosts))]
    authorities = [each for each in _parse(old.authorities) if each.not_valid_after_utc > now]
    kept = old._replace(authorities=b"".join(each.public_bytes(_PEM) for each in authorities))
    if _is_good(kept, wanted, now):
        return kept
    new = _issue(wanted, now)
    return new._replace(authorities=new.authorities + kept.authorities)


def is_trusted(certificate: bytes, authorities: bytes) -> bool:
    return any(_has_signed(each, leaf) for leaf in _parse(certificate)[:1] for each in _parse(authorities))


def _is_good(credentials: Credentials, wanted: list[x509.GeneralName], now: datetime) -> bool:
    try:
        certificate = x509.load_pem_x509_certificate(credentials.certificate)
        key = serialization.load_pem_private_key(credentials.key, None)
        named = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (ValueError, TypeError, x509.ExtensionNotFound):
        return False
    return (
        certificate.not_valid_before_utc <= now < certificate.not_valid_after_utc - OVERLAP
        and set(wanted) <= set(named)
        and key.public_key() == certificate.public_key()
        and is_trusted(credentials.certificate, credentials.authorities)
    )


def _issue(hosts: list[x509.GeneralName], now: datetime) -> Credentials:
    signer, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    issuer = _common_name(f"lieutenant-shim CA of {now:%Y-%m-%d %H:%M:%S}")

    def begin(subject: x509.Name, holder: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
        return (
            x509.CertificateBuilder()
            .issuer_name(issuer)
            .subject_name(subject)
            .public_key(holder.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - _CLOCK_SKEW)
            .not_valid_after(now + LIFETIME)
            .add_extension(x509.BasicConstraints(ca=holder is signer, path_length=None), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(holder.public_key()), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
        )

    signs_certificates = x509.KeyUsage(
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=True,
        crl_sign=False,
        encipher_only=False,
        decipher_only=False,
    )
    authority = begin(issuer, signer).add_extension(signs_certificates, critical=True)
    certificate = (
        begin(_common_name("lieutenant-shim webhook"), key)
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )
    return Credentials(
        authority.sign(signer, hashes.SHA256()).public_bytes(_PEM),
        certificate.sign(signer, hashes.SHA256()).public_bytes(_PEM),
        key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
    )


def _parse(pem: bytes) -> list[x509.Certificate]:
    try:
        return x509.load_pem_x509_certificates(pem)
    except ValueError:
        return []


def _has_signed(authority: x509.Certificate, certificate: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(authority)
    except (ValueError, TypeError, InvalidSignature):
        return False
    return True


def _subject_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _common_name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])

"""Pull a chart from an OCI registry, or ask whether the registry has a chart or an image."""

import json
import re
from typing import Any
from urllib.parse import urlencode, urljoin

from krm.base.errors import InputError, ServerFault
from krm.base.http import Answer, Client, UntrustedServer, basic_authorization, is_loopback, origin_of
from krm.gitops.charts import limits
from krm.gitops.charts.fetch.digests import digest_of, require_digest, require_well_formed
from krm.gitops.charts.fetch.logins import DOCKER_HUB, TOKEN_USER, Login, registry_login
from krm.gitops.charts.files import too_large
from krm.gitops.charts.references import ChartUnavailable, NotPublished, RemoteChart
from krm.gitops.charts.versions import Range, parse_version
from krm.kyaml.nodes import Map, dig, maps_at
from krm.model.resources.patterns import compiled

_MANIFESTS = (
    "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json"
)
_INDEXES = (
    "application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.list.v2+json"
)
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
_ADDRESS = re.compile(r"oci://((?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?)((?:/\w[\w.-]*)+)", re.ASCII)


class RegistryChart:
    """One chart's repository in a registry."""

    def __init__(self, reference: RemoteChart, client: Client) -> None:
        match = _ADDRESS.fullmatch(reference.address)
        if not match:
            help = "write oci://HOST/PATH, with no login, tag or digest"
            raise InputError("field-value", "the URL of the registry is not valid", help=help)
        self.reference = reference
        self.client = client
        self.host = DOCKER_HUB if match[1] in ("docker.io", "index.docker.io") else match[1]
        self.path = match[2][1:]
        self._base = f"{'http' if reference.plain_http else 'https'}://{self.host}/v2/{self.path}/"
        self._authorization: dict[str, str] = {}

    def pull(self) -> tuple[bytes, str]:
        """Return the archive, and the digest of its manifest."""
        reference = self.reference
        if reference.digest:
            require_well_formed(reference.digest)
        self._choose_scheme()
        name = reference.digest or self._tag()
        manifest = self._get(f"manifests/{name}", limits.REGISTRY_ANSWER_BYTES, _MANIFESTS).body
        if reference.digest:
            require_digest(manifest, reference.digest, "the manifest")
        layer = self._layer(_json(manifest))
        require_well_formed(digest := str(layer.get("digest")))
        if type(size := layer.get("size")) is int and size > limits.ARCHIVE_BYTES:
            raise too_large("the archive", limits.ARCHIVE_BYTES)
        archive = self._get(f"blobs/{digest}", limits.ARCHIVE_BYTES).body
        require_digest(archive, digest, "the archive")
        return archive, reference.digest or digest_of(manifest)

    def require_published(self) -> None:
        """Raise NotPublished if there is no such manifest. Docker Hub counts no HEAD request as a pull."""
        if self.reference.digest:
            require_well_formed(self.reference.digest)
        self._choose_scheme()
        path, accept = f"manifests/{self.reference.digest or self._tag()}", f"{_MANIFESTS}, {_INDEXES}"
        answer = self._request("HEAD", path, limits.REGISTRY_ANSWER_BYTES, accept)
        if answer.status in (405, 501):
            answer = self._request("GET", path, limits.REGISTRY_ANSWER_BYTES, accept)
        self._require_success(answer)

    def _choose_scheme(self) -> None:
        """Fall back to plain HTTP for a loopback registry that has no TLS.

        As with Docker, a registry on this machine may speak plain HTTP.
        """
        if self._base.startswith("https:") and is_loopback(self._base):
            try:
                self.client.request(f"https://{self.host}/v2/", limits.REGISTRY_ANSWER_BYTES)
            except UntrustedServer:
                raise
            except ServerFault:
                self._base = self._base.replace("https", "http", 1)

    def _tag(self) -> str:
        reference = self.reference
        if reference.tag and not reference.version:
            tag = reference.tag
        elif reference.name and parse_version(reference.version):
            tag = reference.version
        else:
            wanted, tags = Range(reference.version), self._tags()
            tag = wanted.highest(each.replace("_", "+") for each in tags) or ""
            if not tag:
                raise NotPublished(f'none of its {len(tags)} tags is in the range "{wanted.text}"')
        tag = tag.replace("+", "_")
        if not re.fullmatch(r"\w[\w.-]{0,127}", tag, re.ASCII):
            raise InputError("field-value", f'"{tag}" is not a tag')
        return tag

    def _tags(self) -> list[str]:
        tags: list[str] = []
        page = "tags/list?n=1000"
        for _ in range(limits.TAG_PAGES):
            answer = self._get(page, limits.REGISTRY_ANSWER_BYTES)
            listed = dig(_json(answer.body), "tags")
            tags += map(str, listed if type(listed) is list else ())
            link = re.match(r"\s*<[^>?]*(\?[^>]*)>", answer.headers.get("Link", ""))
            if not link:
                return _filtered(tags, self.reference.tag_filter)
            page = f"tags/list{link[1]}"
        raise InputError("limit-exceeded", f"the registry lists more than {limits.TAG_PAGES} pages of tags")

    def _layer(self, manifest: Any) -> Map:
        wanted = self.reference.media_type
        for layer in maps_at(manifest, "layers"):
            if not wanted or layer.get("mediaType") == wanted:
                return layer
        raise InputError("chart-invalid", f"the artifact has no layer{wanted and f' of the type {wanted}'}")

    def _get(self, path: str, most_bytes: int, accept: str = "*/*") -> Answer:
        return self._require_success(self._request("GET", path, most_bytes, accept))

    def _request(self, method: str, path: str, most_bytes: int, accept: str) -> Answer:
        url = urljoin(self._base, f"./{path}")
        answer = self.client.request(
            url, most_bytes, {"Accept": accept, **self._authorization}, method=method
        )
        if answer.status != 401:
            return answer
        self._authorization = self._authorize(answer.headers.get("WWW-Authenticate", ""))
        return self.client.request(url, most_bytes, {"Accept": accept, **self._authorization}, method=method)

    def _require_success(self, answer: Answer) -> Answer:
        if answer.status in (401, 403):
            help = f"log in with helm registry login {self.host}, or with docker login"
            raise ChartUnavailable(f"the registry refuses access (status {answer.status})", help=help)
        if answer.status == 404:
            raise NotPublished("the registry does not have it")
        if answer.status != 200:
            raise ChartUnavailable(f"the registry answered with status {answer.status}")
        return answer

    def _authorize(self, challenge: str) -> dict[str, str]:
        """Return the header that answers the challenge, or none if there is no answer."""
        fields = dict(re.findall(r'(\w+)="([^"]*)"', challenge))
        realm = fields.get("realm", "") if challenge.lower().startswith("bearer") else ""
        # The repository under review says where to connect, so it must not get a login sent in the clear.
        is_private = all(map(_is_private_channel, (self._base, realm or self._base)))
        login = registry_login(self.host) if is_private else Login()
        basic = {"Authorization": basic_authorization(login.user, login.password)} if login.password else {}
        if not realm:
            return basic
        query = {"service": fields.get("service", ""), "scope": f"repository:{self.path}:pull"}
        if login.user == TOKEN_USER:
            query |= {"grant_type": "refresh_token", "refresh_token": login.password, "client_id": "krm"}
            answer = self.client.request(
                realm, limits.REGISTRY_ANSWER_BYTES, _FORM, method="POST", body=urlencode(query).encode()
            )
        else:
            url = f"{realm}{'&' if '?' in realm else '?'}{urlencode(query)}"
            answer = self.client.request(url, limits.REGISTRY_ANSWER_BYTES, basic)
        granted = _json(answer.body) if answer.status == 200 else None
        token = str(dig(granted, "token") or dig(granted, "access_token") or "")
        return {"Authorization": f"Bearer {token}"} if re.fullmatch(r"[!-~]+", token) else {}


def _is_private_channel(url: str) -> bool:
    return origin_of(url).startswith("https:") or is_loopback(url)


def _filtered(tags: list[str], pattern: str) -> list[str]:
    try:
        return list(filter(compiled(pattern).search, tags)) if pattern else tags
    except InputError:
        raise InputError("field-value", f'the filter "{pattern}" is not a regular expression') from None


def _json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise ChartUnavailable("the server does not answer as a registry does") from None

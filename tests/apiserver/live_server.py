"""A real API server that judges objects of any kind, and tells their schemas."""

from contextlib import contextmanager
from http.client import RemoteDisconnected
from urllib.parse import quote

from krm.kyaml.nodes import dig
from tests.support.api_server import CRDS, running_api_server, wait_for

# These plugins judge an object by what else is in the cluster, or by its settings.
NO_ADMISSION = (
    "--disable-admission-plugins=NamespaceLifecycle,ServiceAccount,Priority,RuntimeClass,PodSecurity,"
    "ResourceQuota,LimitRanger"
)


class LiveServer:
    def __init__(self, server):
        self.server = server
        self.release = "{major}.{minor}".format_map(server.get("/version"))
        self._resources = {}
        self._documents = {}
        self._custom_schemas = {}

    def install(self, crds):
        """Return those of the CRDs that the server takes, once it serves their kinds."""
        # With a conversion webhook, the server would call a service that is not there.
        crds = [each | {"spec": each["spec"] | {"conversion": {"strategy": "None"}}} for each in crds]
        installed = [each for each in crds if self.server.request("POST", CRDS, each).ok]
        for crd in installed:
            for body, schema in empty_objects_of(crd):
                self._custom_schemas[body["apiVersion"], body["kind"]] = schema
                wait_for(lambda body=body: self.serves(body), f"the server to serve {body['kind']}")
        return installed

    def serves(self, body):
        api = _api_path(body)
        if (api, body["kind"]) not in self._resources and (response := self.server.request("GET", api)).ok:
            served = [each for each in response.body["resources"] if "/" not in each["name"]]
            self._resources |= {(api, each["kind"]): each for each in served}
        return (api, body["kind"]) in self._resources

    def refusal(self, body):
        """Return why the server refuses to create the object, or "" if it would."""
        try:
            response = self.server.dry_run(self._collection(body), body)
        except RemoteDisconnected:  # as for a CRD with selectable fields and a broken schema
            return "the server drops the connection"
        return "" if response.ok else response.body["message"]

    def keeps(self, body, path):
        """Return whether the server would store a field. It drops `status`, and fields behind a gate."""
        return dig(self.stored(body), *path) == dig(body, *path)

    def stored(self, body):
        """Return the object as the server would store it."""
        return self.server.dry_run(self._collection(body), body).body

    def refusal_to_apply(self, body):
        """Return why server-side apply refuses the object, or "" if it takes it."""
        name = quote(body["metadata"]["name"], safe="")
        path = f"{self._collection(body)}/{name}?dryRun=All&fieldManager=tests&force=true"
        response = self.server.request("PATCH", path, body, "application/apply-patch+yaml")
        return "" if response.ok else response.body["message"]

    def _collection(self, body):
        assert self.serves(body)
        api = _api_path(body)
        resource = self._resources[api, body["kind"]]
        if not resource["namespaced"]:
            return f"{api}/{resource['name']}"
        # A namespace that no URL can hold is refused for not being the one in the URL.
        namespace = dig(body, "metadata", "namespace")
        is_usable = type(namespace) is str and namespace.strip(".") and "/" not in namespace
        return f"{api}/namespaces/{quote(namespace) if is_usable else 'default'}/{resource['name']}"

    def schema_of(self, body, path):
        """Return the schema of a part of an object, as its CRD has it or the server publishes it."""
        schema = self._custom_schemas.get((body["apiVersion"], body["kind"])) or self._builtin_schema(body)
        for part in path:
            inner = schema.get("items") if type(part) is int else dig(schema, "properties", part)
            schema = inner or schema.get("additionalProperties")
            schema = schema if type(schema) is dict else {}
            if reference := schema.get("$ref") or dig(schema, "allOf", 0, "$ref"):
                schema = self._documents[_api_path(body)][reference.rpartition("/")[2]]
        return schema

    def _builtin_schema(self, body):
        api = _api_path(body)
        if api not in self._documents:
            self._documents[api] = self.server.get(f"/openapi/v3{api}")["components"]["schemas"]
        suffix = f".{api.rpartition('/')[2]}.{body['kind']}"
        return next(schema for name, schema in self._documents[api].items() if name.endswith(suffix))


def empty_objects_of(crd):
    """Yield an object with only a name, and its schema, for each version that a CRD serves."""
    spec = crd["spec"]
    for version in filter(lambda each: each.get("served"), spec["versions"]):
        body = {"apiVersion": f"{spec['group']}/{version['name']}", "kind": spec["names"]["kind"]}
        yield body | {"metadata": {"name": "sample"}}, version["schema"]["openAPIV3Schema"]


def _api_path(body):
    return "/api/v1" if body["apiVersion"] == "v1" else f"/apis/{quote(body['apiVersion'])}"


@contextmanager
def running_live_server(program="kube-apiserver", gates=()):
    flags = [NO_ADMISSION, *(f"--feature-gates={gate}=true" for gate in gates)]
    with running_api_server(program, every_feature=False, flags=flags) as server:
        yield LiveServer(server)

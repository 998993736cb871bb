"""One-line manifests, to keep the inputs of tests short."""


def manifest(type_name, name, rest="", metadata=""):
    """`manifest("apps/v1/Deployment", "web", "spec: {}")`; a bare kind is in the core group."""
    api_version, _, kind = type_name.rpartition("/")
    head = f"---\napiVersion: {api_version or 'v1'}\nkind: {kind}\n"
    return f"{head}metadata: {{name: {name}, {metadata}}}\n{rest}\n"


def deployment(pod="containers: [{name: main, image: app}]", name="web", metadata=""):
    return manifest("apps/v1/Deployment", name, f"spec: {{template: {{spec: {{{pod}}}}}}}", metadata)


def crd(kind, scope, schema="{}", more=""):
    """A CRD in the group x.io."""
    version = f"{{name: v1, schema: {{openAPIV3Schema: {schema}}}, {more}}}"
    spec = f"spec: {{group: x.io, scope: {scope}, names: {{kind: {kind}}}, versions: [{version}]}}"
    return manifest("apiextensions.k8s.io/v1/CustomResourceDefinition", f"{kind.lower()}s.x.io", spec)


def layer(resources, fields="", **files):
    """A kustomization of `r.yaml`, whose other fields start on line 2. `p="..."` adds `p.yaml`."""
    more = {f"{name}.yaml": text for name, text in files.items()}
    return {"kustomization.yaml": f"resources: [r.yaml]\n{fields}\n", "r.yaml": resources, **more}


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}

"""The ways of a planted value through templates: HelmReleases, ResourceSets and Argo CD."""

import json

from tests.model.masking.planted_trees import deployment, dumped, encoded, flux_kustomization, resource

REPOSITORY = "https://git.example.com/shop.git"
SECRET_TEMPLATE = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n  namespace: shop\n"


def _add_chart(tree):
    """Add a chart that puts `auth.KEY` into a Secret. Without helm, only the key says that it is secret."""
    value = f".Values.auth.{tree.key} | toString"
    body = tree.pick(
        f"data:\n  {tree.key}: {{{{ {value} | b64enc }}}}\n",
        f"stringData:\n  {tree.key}: {{{{ {value} | quote }}}}\n",
    )
    tree.files |= {
        "chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
        "chart/templates/secret.yaml": SECRET_TEMPLATE + body,
        "chart/templates/web.yaml": dumped(deployment()),
    }
    tree.sound |= {name for name in tree.files if name.startswith("chart/")}
    tree.starts_in_secret = False
    if tree.key != "password" or tree.pick(True, False):
        tree.flags = ["--enable-helm"]
    return {"auth": {tree.key: tree.value}, "image": "app:1"}


def through_helm_release(tree):
    tree.path, values = "clusters/p", _add_chart(tree)
    tree.names = ["Deployment/web", "Secret/s", "HelmRelease/shop", "Kustomization/app"]
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec = {"interval": "10m", "chart": {"spec": {"chart": "./chart", "sourceRef": source}}}
    objects, root = [], flux_kustomization("app", "./app")
    match way := tree.pick("inline", "document", "target", "config map", "merge", "json", "variable"):
        case "inline":
            spec["values"] = values
        case "document" | "target":
            tree.starts_in_secret = True
            text = dumped(values) if way == "document" else tree.value
            objects.append(resource("Secret", "v", namespace="shop", data={"values.yaml": encoded(text)}))
            target = {"targetPath": f"auth.{tree.key}"} if way == "target" else {}
            spec["valuesFrom"] = [{"kind": "Secret", "name": "v"} | target]
            _misuse_in_chart(tree)
        case "config map":
            objects.append(resource("ConfigMap", "v", namespace="shop", data={"values.yaml": dumped(values)}))
            spec["valuesFrom"] = [{"kind": "ConfigMap", "name": "v"}]
        case "merge" | "json":
            spec["values"] = {"auth": {}}
            operation = {"op": "add", "path": f"/spec/values/auth/{tree.key}", "value": tree.value}
            merged = resource("HelmRelease", "any", "helm.toolkit.fluxcd.io/v2", spec={"values": values})
            patch = tree.pick(dumped, json.dumps)(merged if way == "merge" else [operation])
            root["spec"]["patches"] = [{"patch": patch, "target": {"kind": "HelmRelease"}}]
        case "variable":
            spec["values"] = {"auth": {tree.key: f"${{db_{tree.key}}}"}}
            root["spec"]["postBuild"] = {"substitute": {f"db_{tree.key}": tree.value}}
    objects.append(resource("HelmRelease", "shop", "helm.toolkit.fluxcd.io/v2", "shop", spec=spec))
    tree.files |= {"app/objects.yaml": dumped(*objects), "clusters/p/sync.yaml": dumped(root)}


def _misuse_in_chart(tree):
    value = f".Values.auth.{tree.key}"
    tree.sound.add("chart/templates/more.yaml")
    opening = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\ndata:\n  "
    tree.files["chart/templates/more.yaml"] = opening + tree.pick(
        f"a: {{{{ {value} | quote }}}}",
        f"a: {{{{ {value} }}}}",
        f"a: {{{{ {value} | toString | urlquery | quote }}}}",
        "a: {{ toJson .Values | quote }}",
        f'a: {{{{ fail (printf "%v is too weak" {value}) }}}}',
    )


def through_resource_set(tree):
    tree.path = "clusters/p"
    tree.names, tree.starts_in_secret = ["Secret/s", "ResourceSet/shop"], False
    version, inputs = "fluxcd.controlplane.io/v1", {tree.key: tree.value, "image": "app:1"}
    filled = f"<< inputs.{tree.key} | quote >>"
    spec = tree.pick(
        {"resources": [resource("Secret", "s", namespace="shop", stringData={tree.key: filled})]},
        {"resourcesTemplate": f"{SECRET_TEMPLATE}stringData:\n  {tree.key}: {filled}\n"},
    )
    objects = [resource("ResourceSet", "shop", version, "shop", spec=spec)]
    if tree.pick(True, False):
        spec["inputs"] = [inputs]
    else:
        spec["inputsFrom"] = [{"kind": "ResourceSetInputProvider", "name": "in"}]
        given = {"type": "Static", "defaultValues": inputs}
        objects.append(resource("ResourceSetInputProvider", "in", version, "shop", spec=given))
    tree.files |= {
        "app/objects.yaml": dumped(*objects),
        "clusters/p/sync.yaml": dumped(flux_kustomization("app", "./app")),
    }


def through_argo_cd(tree):
    tree.path, tree.build, values = "apps", ["argocd", "build"], _add_chart(tree)
    tree.names = ["Secret/s", "Application/shop"]
    source = {"repoURL": REPOSITORY, "path": "chart", "targetRevision": "HEAD"}
    destination = {"server": "https://kubernetes.default.svc", "namespace": "shop"}
    spec = {"project": "default", "source": source, "destination": destination}
    objects = [resource("Application", "shop", "argoproj.io/v1alpha1", "argocd", spec=spec)]
    parameter = {"name": f"auth.{tree.key}", "value": tree.value}
    match way := tree.pick("parameter", "text", "object", "element", "patch", "cluster", "repository"):
        case "parameter":
            source["helm"] = {"parameters": [parameter]}
        case "text":
            source["helm"] = {"values": dumped(values)}
        case "object":
            source["helm"] = {"valuesObject": values}
        case "element":
            source["helm"] = {"parameters": [parameter | {"value": f"{{{{{tree.key}}}}}"}]}
            template = {"metadata": {"name": "shop"}, "spec": spec}
            spec = {"generators": [{"list": {"elements": [{tree.key: tree.value}]}}], "template": template}
            objects = [resource("ApplicationSet", "shop", "argoproj.io/v1alpha1", "argocd", spec=spec)]
            tree.names.append("ApplicationSet/shop")
        case "patch":
            operation = {"op": "add", "path": f"/stringData/{tree.key}", "value": tree.value}
            patch = {"patch": dumped([operation]), "target": {"kind": "Secret"}}
            source |= {"path": "app", "kustomize": {"patches": [patch]}}
            tree.files["app/kustomization.yaml"] = "resources: [s.yaml]\n"
            tree.files["app/s.yaml"] = f"{SECRET_TEMPLATE}stringData:\n  a: b\n"
        case "cluster" | "repository":
            source["helm"] = {"valuesObject": {"auth": {tree.key: "none"}}}
            config = json.dumps({"bearerToken": tree.value})
            fields = {"name": "edge", "server": "https://edge.example.com", "config": config}
            if way == "repository":
                source["repoURL"] = REPOSITORY.replace("//", f"//git:{tree.marker}@")
                fields = {"url": source["repoURL"], "type": "git"}
            objects.append(secret := resource("Secret", "argo", namespace="argocd", stringData=fields))
            secret["metadata"]["labels"] = {"argocd.argoproj.io/secret-type": way}
    root = {
        "project": "default",
        "source": {"repoURL": REPOSITORY, "path": "apps"},
        "destination": destination,
    }
    tree.files["apps/root.yaml"] = dumped(
        resource("Application", "root", "argoproj.io/v1alpha1", "argocd", spec=root)
    )
    tree.files["apps/shop.yaml"] = dumped(*objects)

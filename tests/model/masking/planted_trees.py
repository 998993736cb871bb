"""Random repositories in which one value lives in a Secret, travels, and perhaps meets a mistake."""

import base64
import json
import random
import re
import string

from krm.kyaml.write.writer import format_canonical

ENV = "spec.template.spec.containers.0.env.0.value"
# Passwords that look like words. Only where they came from can tell that they are secret.
WORDS = ["swordfish", "marmalade", "trombone", "walrusmoon", "пароль", "größenwahn", "合言葉です", "7305186"]
# Too short to be told from chance, unless their key calls them a password.
SHORT = ["zq7", "4821", "jxq"]


def dumped(*documents):
    return format_canonical(documents)


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def resource(kind, name, api_version="v1", namespace="", **fields):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def deployment(value="one", **more):
    container = {"name": "app", "image": "app:1", "env": [{"name": "A", "value": value}], **more}
    pod = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}}
    return resource(
        "Deployment", "web", "apps/v1", spec={"selector": {"matchLabels": {"app": "web"}}, "template": pod}
    )


class Tree:
    """`files` has the folders `old` and `new`. `path` is what to build in each. `marker` must not show."""

    def __init__(self, seed, way):
        self.random = random.Random(f"{way.__name__} {seed}")
        self.marker = self.pick(self.pick(*WORDS), self.pick(*SHORT), *[self._random_marker()] * 2)
        self.key = "password" if self.marker in SHORT else self.pick("p", "p", "password")
        self.value = self.marker if self.marker in SHORT else self._value()
        self.files, self.path, self.flags = {}, "app", []
        self.names = ["Deployment/web", "ConfigMap/c", "Secret/s"]
        self.build, self.sound = ["flux", "build"], set()  # the files that get no mistake
        self.starts_in_secret = True
        way(self)
        old = {name: self._old(text) for name, text in self.files.items()}
        # If a mistake keeps a value from ever reaching its Secret, only its key can tell what it is.
        self.has_mistake = self.random.random() < 0.5 and (self.starts_in_secret or self.key == "password")
        if self.has_mistake:
            self._make_mistake()
        self.files = {f"old/{name}": text for name, text in old.items()} | {
            f"new/{name}": text for name, text in self.files.items()
        }

    def pick(self, *choices):
        return self.random.choice(choices)

    def _random_marker(self):
        if self.random.random() < 0.15:
            return str(self.random.randrange(10**8, 10**14))
        letters = self.pick(string.ascii_letters + string.digits, "0123456789abcdef")
        return "".join(self.random.choices(letters, k=self.pick(7, 12, 30))) + "7q3"

    def _value(self):
        marker = self.marker
        return self.pick(
            marker,
            marker,
            f'{marker}&<"x\\',
            f"it's {marker} #é",
            f"user:{marker}",
            f"blue {marker} at noon",
            f"postgres://app:{marker}@db:5432/shop",
            f"-----BEGIN KEY-----\n{marker}\nsecond line\n-----END KEY-----\n",
            json.dumps({"auths": {"registry": {"password": marker}}}),
        )

    def _old(self, text):
        """Return the file as it was before: with another image, so that every diff has context."""
        text = text.replace("app:1", "app:0").replace("second line", "other line")
        return text.replace(self.marker, "earlier") if self.random.random() < 0.5 else text

    def _make_mistake(self):
        name = self.random.choice(sorted(self.files.keys() - self.sound))
        lines = self.files[name].split("\n")
        near = [i for i, line in enumerate(lines) if self.marker in line or encoded(self.value)[:12] in line]
        index = self.random.choice(near if near and self.random.random() < 0.7 else range(len(lines)))
        line = lines[index]
        lines[index] = self.pick(
            f"  {line}",
            line.removeprefix("  "),
            f"{line}\n{line}",
            line.replace(": ", " ", 1),
            line.replace(": ", ":", 1),
            line.replace("=", ": ", 1),
            line.replace("- ", "", 1),
            line.replace(": ", ": [", 1),
            re.sub(r"(: )(.+)", r"\1{\2}", line),
            re.sub(r"(: )(.+)", r"\1[\2]", line),
            re.sub(r"(: )(.+)", r"\1!!int \2", line),
        )
        text = "\n".join(lines)
        swaps = [
            ("literals:", "files:"),
            ("literals:", "envs:"),
            ("patch: ", "path: "),
            ("literals:", "literal:"),
        ]
        self.files[name] = text.replace(*self.random.choice(swaps), 1) if self.random.random() < 0.3 else text


def through_kustomize(tree):
    base, overlay = {"resources": ["objects.yaml"]}, {"resources": ["../base"]}
    settings = resource("ConfigMap", "c", data={"json": '{"a": "b"}', "yaml": "a: b\nc: d\n", "url": "a/b/c"})
    objects = [deployment("x-$(V)"), settings]
    kind, field = _place_secret(tree, objects, base, overlay)
    if kind:
        _copy_out(tree, overlay, kind, field)
    overlay |= tree.pick({}, {"namePrefix": "p-"}, {"namespace": "shop"}, {"labels": [{"pairs": {"a": "b"}}]})
    tree.files |= {
        "base/objects.yaml": dumped(*objects),
        "base/kustomization.yaml": dumped(base),
        "app/kustomization.yaml": dumped(overlay),
    }


def _place_secret(tree, objects, base, overlay):
    """Give a Secret the value. Return the kind of the object that has it, and the path in that."""
    key, value, target = tree.key, tree.value, tree.pick({"kind": "Secret"}, {"name": "s"})
    field, written = tree.pick(("stringData", value), ("data", encoded(value)))
    secret, empty = (resource("Secret", "s", **{field: {"p": each}}) for each in (written, "eA=="))
    match tree.pick("manifest", "list", "literal", "file", "env", "merge", "json", "nested", "text"):
        case "manifest":
            objects.append(secret)
        case "list":
            objects.append({"apiVersion": "v1", "kind": "List", "items": [secret]})
        case "literal":
            base["secretGenerator"], field = [{"name": "s", "literals": [f"p={value}"]}], "data"
        case "file":
            base["secretGenerator"], field = [{"name": "s", "files": ["p=p.txt"]}], "data"
            tree.files["base/p.txt"] = value
        case "env":
            base["secretGenerator"], field = [{"name": "s", "envs": ["s.env"]}], "data"
            tree.files["base/s.env"] = f'{key}="{value}"\n'
        case "merge":
            objects.append(empty)
            overlay["patches"] = [{"patch": dumped(secret)} | tree.pick({}, {"target": target})]
        case "json":
            objects.append(empty)
            operation = {"op": "replace", "path": f"/{field}/p", "value": written}
            overlay["patches"] = [{"patch": tree.pick(dumped, json.dumps)([operation]), "target": target}]
        case "nested":
            objects.append(resource("Template", "s", "template.openshift.io/v1", objects=[secret]))
            tree.names.append("Template/s")
            return "Template", f"objects.0.{field}.{key}"
        case "text":
            objects[1]["data"]["manifests"] = tree.pick(dumped, json.dumps)(secret)
            return "", ""
    return "Secret", f"{field}.{key}"


def _copy_out(tree, overlay, kind, field):
    source = {"kind": kind, "name": "s", "fieldPath": field}
    way = tree.pick("none", "var", "json", *["replacement"] * 5)
    if way == "var" and kind == "Secret":
        reference = {"apiVersion": "v1", "kind": kind, "name": "s"}
        overlay["vars"] = [{"name": "V", "objref": reference, "fieldref": {"fieldPath": field}}]
    elif way == "json":
        operation = {
            "op": tree.pick("copy", "move"),
            "from": "/" + field.replace(".", "/"),
            "path": "/metadata/uid",
        }
        overlay.setdefault("patches", []).append({"patch": dumped([operation]), "target": {"kind": kind}})
    elif way == "replacement":
        if ":" in tree.value and "stringData" in field and tree.pick(True, False):
            index = next(i for i, piece in enumerate(tree.value.split(":")) if tree.marker in piece)
            source["options"] = {"delimiter": ":", "index": index}
        targets = [_target(tree) for _ in range(tree.pick(1, 2, 3))]
        overlay["replacements"] = [{"source": source, "targets": targets}]
        if tree.pick(True, False):
            onward = {"kind": "Deployment", "fieldPath": ENV} | tree.pick({}, {"options": {"delimiter": "@"}})
            overlay["replacements"].append({"source": onward, "targets": [_target(tree)]})


def _target(tree):
    kind, path, options = tree.pick(
        ("Deployment", ENV, {}),
        ("Deployment", ENV, {"delimiter": "-", "index": 1}),
        ("Deployment", "spec.template.spec.containers.0.image", {"delimiter": ":", "index": 1}),
        ("Deployment", "spec.template.spec.containers.0.env.0.name", {}),
        ("Deployment", "spec.template.metadata.labels.app", {}),
        ("Deployment", "spec.replicas", {"create": True}),
        ("ConfigMap", "metadata.name", {}),
        ("ConfigMap", "metadata.namespace", {"create": True}),
        ("ConfigMap", "data.json.a", {}),
        ("ConfigMap", "data.yaml.a", {}),
        ("ConfigMap", "data.url", {"delimiter": "/", "index": 1}),
        ("ConfigMap", "data.missing", {}),
    )
    return {"select": {"kind": kind}, "fieldPaths": [path], "options": options}


def flux_kustomization(name, path, **spec):
    source = {"kind": "GitRepository", "name": "flux-system"}
    spec = {"interval": "10m", "prune": True, "path": path, "sourceRef": source} | spec
    return resource("Kustomization", name, "kustomize.toolkit.fluxcd.io/v1", "flux-system", spec=spec)


def through_flux(tree):
    tree.path = "clusters/p"
    tree.names.append("Kustomization/app")
    reference = tree.pick("${PW}", "x-${PW}", "${PW^^}", "${PW:=none}", "${UNSET:=${PW}}", "${PW/user/u}")
    name = "DB_PASSWORD" if tree.key == "password" else "DB"
    reference = reference.replace("PW", name)
    secret = resource("Secret", "s", namespace="shop", stringData={"p": "x"})
    web, settings = deployment(), resource("ConfigMap", "c", namespace="shop", data={"a": "b"})
    variables = resource("Secret", "v", namespace="flux-system", data={name: encoded(tree.value)})
    from_secret = {"postBuild": {"substituteFrom": [{"kind": "Secret", "name": "v"}]}}
    operation = {"op": "add", "path": "/stringData/p", "value": tree.value}
    match tree.pick("substitute", "patch", "out", "out", "inherited"):
        case "substitute":
            tree.starts_in_secret = False
            secret["stringData"]["p"] = tree.pick("", "url-") + f"${{{name}}}"
            roots = [flux_kustomization("app", "./app", postBuild={"substitute": {name: tree.value}})]
        case "patch":
            text = tree.pick(dumped([operation]), dumped(secret | {"stringData": {"p": tree.value}}))
            roots = [flux_kustomization("app", "./app", patches=[{"patch": text, "target": {"name": "s"}}])]
        case "out":
            _use_variable(tree, web, settings, reference)
            roots = [flux_kustomization("app", "./app", **from_secret), variables]
        case "inherited":
            _use_variable(tree, web, settings, reference.replace(name, "PASSED"))
            child = flux_kustomization("app", "./app", postBuild={"substitute": {"PASSED": f"${{{name}}}"}})
            tree.files["children/app.yaml"] = dumped(child)
            roots = [flux_kustomization("parent", "./children", **from_secret), variables]
    web["metadata"]["namespace"] = "shop"
    tree.files |= {"app/objects.yaml": dumped(web, settings, secret), "clusters/p/sync.yaml": dumped(*roots)}


def _use_variable(tree, web, settings, reference):
    container = web["spec"]["template"]["spec"]["containers"][0]
    holder, key, value = tree.pick(
        (container["env"][0], "value", reference),
        (container, "image", f"app:{reference}"),
        (container, "imagePullPolicy", reference),
        (web["spec"], "replicas", reference),
        (web["spec"], reference, "a"),
        (settings["data"], reference, "a"),
        (settings["data"], "file", f"first\nkey = {reference}\nlast\n"),
        (settings["metadata"], "name", reference),
        (settings["metadata"], "namespace", reference),
    )
    holder[key] = value

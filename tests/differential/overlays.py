"""Overlays that people write for a base, aimed at the fields that the base really has."""

import json

from tests.differential.editing import AWKWARD
from tests.differential.text import Embedded
from tests.differential.trees import paths_in

_MERGE_KEYS = ("mountPath", "containerPort", "port", "name")


def quoted(value):
    return json.dumps(value, ensure_ascii=False)


class Overlay:
    """`files` holds a kustomization of `base`, whose `objects` are given as kustomize prints them."""

    def __init__(self, random, base, objects):
        self.random = random
        self.objects = objects
        self.fields = {"resources": [base]}
        self.files = {"kustomization.yaml": [self.fields]}
        entries = (
            *(self.merge_patch, self.merge_patch, self.merge_patch, self.json_patch, self.json_patch),
            *(self.replacement, self.replacement, self.generator, self.identity, self.identity, self.pairs),
            *(self.image, self.variable, self.builtin_config, self.setting),
        )
        for entry in random.choices(entries, k=random.randint(1, 3)):
            entry(random.choice(objects))

    def pick(self, *options):
        return self.random.choice(options)

    def add(self, field, entry):
        self.fields.setdefault(field, []).append(entry)

    def value(self):
        return self.random.choice(AWKWARD)

    def text(self):
        return quoted(self.pick("live", "blue-2", "7", "007", "no", "1.10", self.value()))

    def field_of(self, body):
        """The path and value of a field below the top level."""
        return self.random.choice([(path, value) for path, value in paths_in(body) if len(path) > 1])

    def dotted_field_of(self, body):
        path, _ = self.field_of(body)
        return quoted(".".join(f"[{part}]" if "." in part else part for part in path))

    def merge_patch(self, body):
        path, old = self.field_of(body)
        if path[:2] in (("metadata", "name"), ("metadata", "namespace")):
            path, old = ("metadata", self.pick("labels", "annotations"), "app"), ""
        if isinstance(old, list):
            new = self.pick(
                [], "null", [{"$patch": "replace"}], [{"name": "added", "value": self.value()}], [{}]
            )
        elif isinstance(old, dict):
            new = self.pick({}, "null", {"$patch": self.pick("delete", "replace")}, {"added": self.value()})
        else:
            new = self.value()
        patch = _towards(body, path, new)
        patch["metadata"] = patch.get("metadata", {}) | _name_of(body, "namespace")
        patch = {"apiVersion": body.get("apiVersion", "v1"), "kind": body["kind"]} | patch
        target = self.pick({}, {"target": _selector(body)}, {"target": {"kind": body["kind"]}})
        self.add("patches", {"patch": Embedded(patch)} | target)

    def json_patch(self, body):
        def pointer():
            return quoted("".join("/" + part.replace("/", "~1") for part in self.field_of(body)[0]))

        name = self.pick("add", "replace", "remove", "copy", "move")
        more = {"from": pointer()} if name in ("copy", "move") else {"value": self.value()}
        patch = Embedded([{"op": name, "path": pointer()} | more])
        self.add(self.pick("patches", "patchesJson6902"), {"target": _selector(body), "patch": patch})

    def replacement(self, body):
        other = self.pick(*self.objects)
        path = self.pick(self.dotted_field_of(other), "metadata.labels.copied", "spec.copied.0")
        options = {"create": "true"} | self.pick({}, {}, {"delimiter": '"-"', "index": self.pick(-1, 0, 3)})
        source = _selector(body) | {"fieldPath": self.dotted_field_of(body)}
        target = {"select": _selector(other), "fieldPaths": [path], "options": options}
        self.add("replacements", {"source": source, "targets": [target]})

    def generator(self, _):
        kind, field = self.pick(("ConfigMap", "configMapGenerator"), ("Secret", "secretGenerator"))
        entry = {"name": f"generated-{len(self.fields.get(field, ()))}"}
        if present := [each for each in self.objects if each["kind"] == kind]:
            entry = _name_of(self.pick(*present), "namespace") | {"behavior": self.pick("merge", "replace")}
        key = self.pick("MODE", "MODE", "yes", "8080")
        self.add(field, entry | {"literals": [quoted(f"{key}={self.value()}")]})

    def identity(self, _):
        self.fields[self.pick("namespace", "namespace", "namePrefix", "nameSuffix")] = self.text()

    def pairs(self, _):
        pairs = {self.pick("app", "tier", "app.kubernetes.io/name"): self.text()}
        if field := self.pick("commonLabels", "commonAnnotations", ""):
            self.fields[field] = pairs
        else:
            self.add("labels", {"pairs": pairs, self.pick("includeSelectors", "includeTemplates"): "true"})

    def image(self, body):
        images = [
            value for path, value in paths_in(body) if path[-1:] == ("image",) and isinstance(value, str)
        ]
        name = self.pick(*images, "*").partition(":")[0]
        self.add("images", {"name": quoted(name), self.pick("newTag", "newName", "tagSuffix"): self.text()})

    def variable(self, body):
        reference = {"apiVersion": body.get("apiVersion", "v1")} | _selector(body)
        field = {"fieldPath": self.dotted_field_of(body)}
        self.fields["vars"] = [{"name": "NAME", "objref": reference, "fieldref": field}]
        self.fields["commonAnnotations"] = {"copied": self.pick("$(NAME)", "is-$(NAME)")}

    def builtin_config(self, body):
        names = [part.replace("/", "\\/") for part in self.field_of(body)[0] if not part.isdigit()]
        spec = {"kind": body["kind"], "path": quoted("/".join(names)), "create": self.pick("true", "false")}
        config = self.pick(
            {"kind": "PrefixTransformer", "prefix": self.text()},
            {"kind": "NamespaceTransformer", "unsetOnly": self.pick("true", "false")},
            {"kind": "LabelTransformer", "labels": {"tier": self.text()}},
        )
        head = {"apiVersion": "builtin", "metadata": {"name": "step", "namespace": "other"}}
        self.files["step.yaml"] = [head | config | {"fieldSpecs": [spec]}]
        self.fields["transformers"] = ["step.yaml"]

    def setting(self, _):
        self.fields |= self.pick(
            {"buildMetadata": ["originAnnotations", "transformerAnnotations"]},
            {"buildMetadata": ["managedByLabel"]},
            {"sortOptions": self.pick({"order": "fifo"}, {}, "null")},
            {"generatorOptions": self.pick({"disableNameSuffixHash": "true"}, {}, "")},
        )


def _name_of(body, *more):
    return {key: quoted(body["metadata"][key]) for key in ("name", *more) if key in body["metadata"]}


def _selector(body):
    return {"kind": body["kind"]} | _name_of(body)


def _towards(node, path, new):
    """A merge patch with `new` at the path. On the way, each element of a list is named by its key."""
    if not path:
        return new
    if isinstance(node, dict):
        return {path[0]: _towards(node.get(path[0], {}), path[1:], new)}
    element = node[int(path[0])]
    changes = _towards(element, path[1:], new)
    if not (isinstance(element, dict) and isinstance(changes, dict)):
        return [changes]
    keys = [key for key in _MERGE_KEYS if key in element and key not in path[1:2]]
    return [{key: quoted(element[key]) for key in keys[:1]} | changes]

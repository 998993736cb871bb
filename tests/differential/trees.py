"""Random trees of kustomizations, built in the folder `top`."""

import json

from hypothesis import strategies

from tests.differential.resources import IMAGES, KEYS, NAMES, WORDS, Resources
from tests.differential.text import Embedded

STRINGS = ("x", "prod", '"1"', '"yes"', '"1.20"', '"a: b"', '""', "é")
LITERALS = ("k=v", "a2=012", "a10=yes", "'q=\"x y\"'", "e=", "app=" + "long " * 14 + "end", "t=<é>", "b=a=b")
ENV_LINES = ("E=1", "# note", "", ' F="q" ', "BARE", "export G=2", "H=a=b #c", "=x")
FILES = (
    "text\n",
    "two\nlines \n",
    "\ttab",
    "x" * 60,
    "",
    '{"a": {"b": 1}, "z": "<"}',
    "a:\n  b: 1 # one\nl:\n- x\n",
)


def trees():
    return strategies.randoms(use_true_random=False).map(lambda random: Tree(random).files)


def paths_in(node, path=()):
    """The path and value of every node that is written in block style."""
    yield path, node
    if isinstance(node, (dict, list)):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from paths_in(value, (*path, str(key).strip('"')))


class Tree(Resources):
    def __init__(self, random):
        super().__init__(random)
        self.files = {}
        self.layer("top", depth=2)

    def layer(self, folder, depth, inherited=None):
        """Write a kustomization, or with `inherited` a component. Returns its resources, as first written."""
        fields, known = {"resources": []}, list(inherited or [])
        if inherited is not None:
            fields |= {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
        for index in range(self.pick((0, 1, 1, 2)) if depth and inherited is None else 0):
            known += self.base(fields, f"{folder}{index}", depth - 1)
        own = {
            (each["kind"], each["metadata"]["name"]): each
            for each in self.some(self.resource, 4, int(not known))
        }
        own = [each for each in own.values() if not any(_same_name(each, other) for other in known)]
        self.files[f"{folder}/all.yaml"] = own
        fields["resources"].append("all.yaml")
        known += own
        self.generators(folder, fields, known)
        if depth and self.chance(0.2):
            fields["components"] = [f"../{folder}c"]
            known = self.layer(f"{folder}c", depth - 1, known)
        fields |= self.transformers(folder, known)
        self.files[f"{folder}/kustomization.yaml"] = [fields]
        return known

    def base(self, fields, folder, depth):
        known = self.layer(folder, depth)
        if not self.chance(0.15):
            fields["resources"].append(f"../{folder}")
            return known
        for name in ("one", "two"):  # a diamond
            field = self.pick(("namePrefix", "nameSuffix", "namespace"))
            self.files[f"{folder}{name}/kustomization.yaml"] = [{"resources": [f"../{folder}"], field: name}]
            fields["resources"].append(f"../{folder}{name}")
        return known

    def generators(self, folder, fields, known):
        for field, kind in (("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")):
            if not self.chance(0.3):
                continue
            made = {"apiVersion": "v1", "kind": kind, "metadata": self.reference(), "data": {"k": "v"}}
            entry = self.reference() | made["metadata"]
            if old := [each for each in known if _same_name(each, made)]:
                entry["behavior"] = self.pick(("merge", "merge", "replace"))
                entry |= {key: value for key, value in old[0]["metadata"].items() if key == "namespace"}
            else:
                known.append(made)
            self.files[f"{folder}/{kind}.env"] = "\n".join(
                dict.fromkeys(self.some(lambda: self.pick(ENV_LINES), 3))
            )
            self.files[f"{folder}/{kind}"] = self.pick(FILES)
            entry["literals"] = list(dict.fromkeys(self.some(lambda: self.pick(LITERALS))))
            entry |= self.optional(0.3, envs=lambda k=kind: [f"{k}.env"], files=lambda k=kind: [f"f={k}"])
            fields[field] = [entry | self.optional(0.3, options=self.generator_options)]
            fields |= self.optional(0.1, generatorOptions=self.generator_options)

    def generator_options(self):
        return self.optional(labels=self.strings, disableNameSuffixHash=self.flag, immutable=self.flag)

    def flag(self):
        return self.pick(("true", "false"))

    def strings(self):
        return {
            self.pick(KEYS[: self.pick((2, 3, -1))]): self.pick(STRINGS)
            for _ in range(self.random.randint(1, 2))
        }

    def transformers(self, folder, known):
        fields = self.optional(
            0.3,
            namespace=self.namespace,
            namePrefix=lambda: self.pick(("p-", "q-")),
            nameSuffix=lambda: self.pick(("-s", '"1"')),
        )
        fields |= self.optional(
            0.25,
            commonLabels=self.strings,
            commonAnnotations=self.strings,
            labels=lambda: [
                {
                    "pairs": self.strings(),
                    **self.optional(includeSelectors=self.flag, includeTemplates=self.flag),
                }
            ],
            images=lambda: self.some(self.image, 2, 1),
        )
        fields |= self.optional(
            0.04,
            sortOptions=lambda: {"order": "fifo"},
            buildMetadata=lambda: [
                self.pick(("originAnnotations", "transformerAnnotations", "managedByLabel"))
            ],
            configurations=lambda: self.configurations(folder),
        )
        if not known:
            return fields
        fields |= self.optional(0.4, patches=lambda: self.some(lambda: self.patch(self.pick(known)), 2, 1))
        fields |= self.optional(0.15, replacements=lambda: [self.replacement(known)])
        scalable = [
            each["metadata"]["name"] for each in known if each["kind"] in ("Deployment", "StatefulSet")
        ]
        if scalable and self.chance(0.2):
            fields["replicas"] = [{"name": self.pick(scalable), "count": "3"}]
        fields |= self.optional(0.12, transformers=lambda: [self.plugin(folder, known)])
        return fields | self.optional(
            0.06,
            patchesStrategicMerge=lambda: [Embedded(self.merge_patch(self.pick(known)))],
            patchesJson6902=lambda: [self.json_patch(self.pick(known))],
            vars=lambda: [self.var(self.pick(known))],
        )

    def plugin(self, folder, known):
        """A built-in config, inline or in a file."""
        resource = self.pick(known)
        paths = (
            "metadata/name",
            "metadata/labels",
            "metadata/namespace",
            "spec/ref/name",
            "subjects/namespace",
        )
        specs = self.some(lambda: {"path": self.pick(paths), **self.optional(create=self.flag)}, 2, 1)
        subjects = ("none", "allServiceAccounts", "defaultOnly")
        makers = {
            "NamespaceTransformer": lambda: self.optional(
                0.6,
                unsetOnly=self.flag,
                setRoleBindingSubjects=lambda: self.pick(subjects),
                fieldSpecs=specs.copy,
            ),
            "PrefixSuffixTransformer": lambda: {
                "fieldSpecs": specs,
                "prefix": self.name(),
                **self.optional(suffix=self.name),
            },
            "LabelTransformer": lambda: {
                "labels": {"k": self.scalar()},
                "fieldSpecs": [{"path": paths[1], "create": self.flag()}],
            },
            "ImageTagTransformer": lambda: {"imageTag": self.image() | self.optional(newTag=lambda: "1.20")},
            "PatchTransformer": lambda: self.patch(resource),
            "PatchStrategicMergeTransformer": lambda: {"patches": Embedded(self.merge_patch(resource))},
            "ReplacementTransformer": lambda: {"replacements": [self.replacement(known)]},
            "ValueAddTransformer": lambda: {
                "targets": [{"fieldPath": self.pick(paths[2:4]), "filePathPosition": self.pick("012")}]
            },
            "HashTransformer": dict,
        }
        kind = self.pick(("NamespaceTransformer", *makers))
        config = {
            "apiVersion": "builtin",
            "kind": kind,
            "metadata": {"name": "x", "namespace": "two"},
            **makers[kind](),
        }
        self.files[f"{folder}/plugin.yaml"] = [config]
        return self.pick(("plugin.yaml", Embedded(config)))

    def configurations(self, folder):
        spec = {"path": self.pick(("spec/ref/name", "spec/k/app", "spec/ref")), "kind": "Widget"}
        table = self.pick(
            ("namePrefix", "namespace", "commonLabels", "images", "varReference", "nameReference")
        )
        entry = {"kind": "ConfigMap", "fieldSpecs": [spec]} if table == "nameReference" else spec
        spec |= self.optional(create=self.flag)
        self.files[f"{folder}/tables.yaml"] = [{table: [entry]}]
        return ["tables.yaml"]

    def image(self):
        changes = {"newName": "new/app", "newTag": '"2"', "digest": "sha256:ef", "tagSuffix": "-x"}
        name = self.pick(("app", "app", "r.io/app", "db", "r.io:5000/app", ".*app", IMAGES[1]))
        return {"name": name, **{key: value for key, value in changes.items() if self.chance(0.4)}}

    def selector(self, resource):
        name = self.pick((resource["metadata"]["name"],) * 3 + ("a|b", "p-.*", "w.b"))
        fields = self.optional(0.7, kind=lambda: resource["kind"], name=lambda: name)
        labels = self.pick(("app", "k=x", "tier notin (x,prod)", "'!app'"))
        return fields | self.optional(
            0.12,
            namespace=self.namespace,
            labelSelector=lambda: labels,
            group=lambda: "apps",
            version=lambda: "v1",
        )

    def patch(self, resource):
        if self.chance(0.35):
            return self.json_patch(resource)
        patch = self.merge_patch(resource)
        if not self.chance(0.5):
            return {"patch": Embedded(patch)}
        patch["metadata"]["name"] = self.pick((*NAMES, "new"))
        options = self.optional(
            0.2, options=lambda: {self.pick(("allowNameChange", "allowKindChange")): "true"}
        )
        return {
            "patch": Embedded(patch),
            "target": self.selector(resource) | {"kind": resource["kind"]},
            **options,
        }

    def merge_patch(self, resource):
        patch = self.resource((resource["apiVersion"], resource["kind"]))
        patch["metadata"].pop("namespace", None)
        patch["metadata"] |= {
            key: resource["metadata"][key] for key in resource["metadata"].keys() & {"name", "namespace"}
        }
        if self.chance(0.4):
            _, node = self.pick([pair for pair in paths_in(patch) if isinstance(pair[1], (dict, list))])
            directive = {"$patch": self.pick(("delete", "replace"))}
            if isinstance(node, list):
                node.append(directive)
            elif self.chance(0.3) and (
                keys := sorted(node.keys() - {"apiVersion", "kind", "metadata", "name"})
            ):
                node[self.pick(keys)] = "null"
            else:
                node |= directive
        return patch

    def json_patch(self, resource):
        def pointer():
            path, node = self.pick(
                [pair for pair in paths_in(resource) if _is_open(pair[0])] + [(("extra",), "")]
            )
            if isinstance(node, (dict, list)) and self.chance(0.5):
                path += (self.pick(("-", "0", "-1")) if isinstance(node, list) else self.pick(("k", "x/y")),)
            return "/" + "/".join(part.replace("/", "~1") for part in path)

        def operation():
            name = self.pick(("add", "replace") * 5 + ("remove", "remove", "copy", "move"))
            return {
                "op": name,
                "path": pointer(),
                **({"from": pointer()} if name in ("copy", "move") else {}),
            }

        operations = self.some(operation, 2, 1)
        target = {"kind": resource["kind"], "name": resource["metadata"]["name"]}
        if self.chance(0.2):
            value = self.pick(("x", 5, 2000000, 1.5, None, {"k": "yes"}))
            return {
                "target": target,
                "patch": f"'{json.dumps([each | {'value': value} for each in operations])}'",
            }
        return {"target": target, "patch": Embedded([each | {"value": self.tree(1)} for each in operations])}

    def field_path(self, resource):
        found = [
            path
            for path, node in paths_in(resource)
            if len(path) > 1 and (isinstance(node, str) or self.chance(0.2))
        ]
        parts = [f"[{part}]" if "." in part else part for part in self.pick(found)]
        if self.chance(0.3):
            parts = [
                self.pick(("*", "[name=main]", "[name=a]", "[name=A]")) if p.isdigit() else p for p in parts
            ]
        return json.dumps(".".join(parts))

    def replacement(self, known):
        source, target = self.pick(known), self.pick(known)

        def split():
            return {"delimiter": self.pick(('":"', "/")), "index": self.pick(("0", "0", "1", "-1", "5"))}

        entry = {
            "select": self.selector(target) | {"kind": target["kind"]},
            "fieldPaths": [self.field_path(target)],
        }
        entry |= self.optional(0.15, options=split, reject=lambda: [self.selector(self.pick(known))])
        if self.chance(0.4):
            paths = (
                "metadata.labels.new",
                "metadata.annotations.[a.b/c]",
                "spec.new.0.x",
                "data.f.a.b",
                "spec.l.[k=v].x",
            )
            entry |= {
                "options": {"create": "true"},
                **self.optional(0.7, fieldPaths=lambda: [self.pick(paths)]),
            }
        if self.chance(0.15):
            return {"sourceValue": self.pick(STRINGS + WORDS), "targets": [entry]}
        fields = {"kind": source["kind"], "name": source["metadata"]["name"]}
        fields |= self.optional(0.7, fieldPath=lambda: self.field_path(source))
        return {
            "source": fields | self.optional(0.1, options=split, namespace=self.namespace),
            "targets": [entry],
        }

    def var(self, resource):
        reference = {
            "apiVersion": resource["apiVersion"],
            "kind": resource["kind"],
            "name": resource["metadata"]["name"],
        }
        field = self.optional(0.5, fieldref=lambda: {"fieldPath": self.field_path(resource)})
        return {"name": "V", "objref": reference, **field}


def _is_open(path):
    """Whether a JSON patch can touch the path and leave a resource."""
    return len(path) > 1 and path not in (("metadata", "name"), ("metadata", "annotations"))


def _same_name(left, right):
    return (left["kind"], left["metadata"]["name"]) == (right["kind"], right["metadata"]["name"])

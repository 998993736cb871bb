"""Random `edit` calls that fit a kustomization often enough to succeed, and fail often enough too."""

import os
import re

from krm.base.source import Source
from krm.kyaml.nodes import to_yaml11_data
from krm.kyaml.read.reader import read_document

# Written beside the kustomization, for the calls to name.
EXTRA_FILES = {
    "extra/one.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra-one}\n",
    "extra/two.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: two}\nspec: {containers: [{image: app}]}",
    "extra/.hidden.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra-hidden}\n",
    "extra/values.env": "A=1\nB=no\n",
    "extra/note.txt": "text\n",
    "extra/patch.json": '[{"op": "add", "path": "/patched", "value": "012"}]\n',
    "extra/base/kustomization.yaml": "configMapGenerator: [{name: shared, literals: [x=1]}]\n",
    "extra/part/kustomization.yaml": "kind: Component\ncommonAnnotations: {part: here}\n",
    "extra/suffix.yml": (
        "{apiVersion: builtin, kind: SuffixTransformer, metadata: {name: s}, suffix: -s,"
        " fieldSpecs: [{path: metadata/name}]}\n"
    ),
    "extra/make.yml": "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: made}}\n",
}
_VALUES = ["a", "web", "012", "no", "1.20", "true", "null", "~", "1e3", "1:30", "2024-01-01", "", "0x1F", "y"]
_ODD_VALUES = [
    "a b",
    "x: y",
    "#c",
    "a #b",
    '"q"',
    "'s'",
    "*",
    "é✓",
    "a,b",
    "{x}",
    "a=b",
    " pad ",
    "l1\nl2\n",
    "-d",
]
_KEYS = ["team", "app", "example.com/tier", "no", "1", "a.b", "control-plane", "app.kubernetes.io/name"]
_METADATA = ["originAnnotations", "managedByLabel", "transformerAnnotations"]
_INLINE_PATCHES = [
    "- op: add\n  path: /inline\n  value: 'no'\n",
    '[{"op": "add", "path": "/inline", "value": 1}]',
    "kind: Any\nmetadata:\n  name: any\n  annotations: {inline: 'yes'}",
]


class RandomEdits:
    """`kustomization` is its data as it stands, and `built` what it printed at first."""

    def __init__(self, random, built):
        self.random = random
        self.pick = random.choice
        self.images = [*re.findall(r"(?m)^[ -]+image: ([\w./-]+)", built)[:20], "app"]
        self.workloads = re.findall(r"(?m)^kind: (?:Deployment|StatefulSet)\n(?:.*\n)*?  name: (.*)", built)

    def call(self, kustomization):
        self.kustomization = kustomization
        kinds = [self.image, self.replicas, self.name, self.pairs, self.paths, self.patch, self.generator]
        words = self.pick([*kinds, *kinds, self.image, self.pairs, self.generator, self.options, self.fix])()
        if self.chance(0.02):
            words = self.pick([words[: max(2, len(words) - 1)], [*words, "stray"], [*words, "--unknown"]])
        return ["edit", *words]

    def chance(self, share):
        return self.random.random() < share

    def some(self, make):
        return [make() for _ in range(self.pick([1, 1, 2, 3]))]

    def value(self):
        return self.pick(_ODD_VALUES if self.chance(0.25) else _VALUES)

    def own(self, field):
        return list(self.kustomization.get(field) or ())

    def flag(self, name, value):
        return self.pick([[f"--{name}={value}"], [f"--{name}", value]])

    def switch(self, name, share):
        spellings = [[f"--{name}"]] * 4 + [[f"--{name}=true"], [f"--{name}", f"--{name}=false"]]
        return self.pick(spellings) if self.chance(share) else []

    def mixed(self, *groups):
        return [word for group in self.random.sample(groups, len(groups)) for word in group]

    def image(self):
        def one():
            names = [*self.images, *(each.get("name", "") for each in self.own("images") * 3)]
            new = self.pick(["", "", "=*", "=host:5000/team/app", f"={self.pick(names)}"])
            tag = self.pick(["", ":*", ":v1.2", ":012", ":1.20", ":no", ":1e3", ":1+b"])
            return self.pick(names) + new + tag + self.pick(["", "", "", "@*", "@sha256:" + "0a" * 32])

        return ["set", "image", *self.some(one)]

    def replicas(self):
        if not self.workloads and self.chance(0.9):
            return self.image()
        counts = ["0", "1", "3", "012", "+2", "10", "x"]
        return [
            "set",
            "replicas",
            *self.some(lambda: f"{self.pick(self.workloads or ['web'])}={self.pick(counts)}"),
        ]

    def name(self):
        field = self.pick(["namespace", "nameprefix", "namesuffix"])
        return ["set", field, *(["--"] if self.chance(0.7) else []), self.value()]

    def pairs(self):
        noun, field = self.pick([("label", "commonLabels"), ("annotation", "commonAnnotations")])
        keys = [
            *_KEYS,
            *self.own(field) * 4,
            *(key for each in self.own("labels") for key in each.get("pairs", ())),
        ]
        verb = self.pick(["add", "add", "set", "remove"])
        if verb == "remove":
            listed = ",".join(self.some(lambda: self.pick(keys)))
            return [verb, noun, *self.mixed([listed], self.pick([[], ["-i"], ["--ignore-non-existence"]]))]
        groups = self.some(lambda: [self.pick(keys) + (f":{self.value()}" if self.chance(0.95) else "")])
        if verb == "add":
            groups.append(["-f"] if self.chance(0.1) else self.switch("force", 0.3))
        if verb == "add" and noun == "label":
            groups += [self.switch("without-selector", 0.6), self.switch("include-templates", 0.3)]
        return [verb, noun, *self.mixed(*groups)]

    def paths(self):
        listed = [*self.own("resources"), *self.own("bases"), "extra/one.yaml"]
        files = [
            "extra/one.yaml",
            "./extra/two.yaml",
            "extra/*.yaml",
            "e*/[ot]??.yaml",
            "extra/.h*",
            "extra/base",
        ]
        return self.pick(
            [
                [
                    "add",
                    "resource",
                    *self.some(lambda: self.pick([*files, self.pick(listed), "missing.yaml"])),
                ],
                ["add", "resource", self.pick(files), *self.switch("no-verify", 0.5)],
                [
                    "add",
                    "base",
                    self.pick(["extra/base", "extra/base,extra/two.yaml", "missing", self.pick(listed)]),
                ],
                ["add", "component", self.pick(["extra/part", "extra/par?", "missing"])],
                ["add", "transformer", self.pick(["extra/suffix.yml", "extra/s*.yml", "missing"])],
                ["add", "generator", self.pick(["extra/make.yml", "missing"])],
                ["remove", "resource", *self.some(lambda: self.pick(listed))],
                ["remove", "resource", self.pick(["extra/*", "*.yaml", "[a-m]*", "../*", "missing"])],
                ["remove", "transformer", self.pick([*self.own("transformers"), "extra/*"])],
            ]
        )

    def patch(self):
        target = {"kind": self.pick(["Deployment", "Service", "ConfigMap"])}
        more = {"group": "apps", "version": "v1", "name": ".*", "namespace": "no", "labelSelector": "app"}
        target |= dict(
            self.random.sample([*more.items(), ("annotationSelector", "a=b")], self.pick([0, 0, 1, 2]))
        )
        entry = self.pick([{"path": "extra/patch.json"}, {"patch": self.pick(_INLINE_PATCHES)}]) | {
            "target": target
        }
        verb = self.pick(["add", "remove"])
        if self.own("patches") and self.chance(0.8 if verb == "remove" else 0.1):
            entry = self.pick(self.own("patches"))
        fields = {name: entry[name] for name in ("path", "patch") if name in entry} | entry.get("target", {})
        flags = [self.flag(name.replace("Selector", "-selector"), value) for name, value in fields.items()]
        return [verb, "patch", *self.mixed(*flags)]

    def generator(self):
        noun, field = self.pick([("configmap", "configMapGenerator"), ("secret", "secretGenerator")])
        entry = self.pick([*self.own(field) * 3, {"name": "new"}, {"name": "012", "namespace": "other"}])
        groups = [[entry["name"]]]
        if self.chance(0.9 if "namespace" in entry else 0.1):
            groups.append(self.flag("namespace", entry.get("namespace", "default")))
        keys = [*(literal.partition("=")[0] for literal in entry.get("literals", ())), "k", "A", "no"]
        verb = self.pick(
            ["add", "add", "set", "remove"] if self.own(field) else ["add"] * 9 + ["set", "remove"]
        )
        if verb == "remove":
            groups[0][0] += self.pick(["", ",missing"])
        elif verb == "set":
            groups += [self.flag("from-literal", f"{self.pick(keys[:-2])}={self.value()}")] * self.chance(0.8)
            groups += [self.flag("new-namespace", "other")] * self.chance(0.3)
        else:
            files = [
                "extra/note.txt",
                "k2=extra/note.txt",
                "extra/*.yaml,extra/values.env",
                "k=extra/*",
                "missing",
            ]
            sources = [
                lambda: self.flag("from-literal", f"{self.pick([*keys, 'b', 'c', 'd'])}={self.value()}"),
                lambda: self.flag("from-literal", f"key{self.random.randrange(99)}={self.value()}"),
                lambda: self.flag("from-file", self.pick(files)),
            ]
            groups += [self.flag("from-env-file", "extra/values.env")] if self.chance(0.15) else []
            groups += self.some(lambda: self.pick(sources)()) if len(groups) < 2 or self.chance(0.6) else []
            groups.append(self.switch("disableNameSuffixHash", 0.25))
            if self.chance(0.2):
                behavior = self.flag("behavior", self.pick(["create", "create", "merge", "other"]))
                groups.append(self.flag("type", "kubernetes.io/tls") if noun == "secret" else behavior)
        return [verb, noun, *self.mixed(*groups)]

    def options(self):
        names = ",".join(self.some(lambda: self.pick([*_METADATA * 5, "other"])))
        return [self.pick(["add", "set", "remove"]), "buildmetadata", names]

    def fix(self):
        return ["fix", *self.switch("vars", 0.9 if self.own("vars") else 0.3)]


def data_of(content):
    return to_yaml11_data(read_document(Source("", content))[0]) or {}


def write_extra_files(folder):
    for name, text in EXTRA_FILES.items():
        os.makedirs((folder / name).parent, exist_ok=True)
        (folder / name).write_text(text)

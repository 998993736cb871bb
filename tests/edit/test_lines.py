"""An edit touches only the lines that change. Each case is a diff: its first column is " ", "-" or "+"."""

import codecs
import json
import shlex

import pytest

from tests.edit.random_edits import data_of

DIFFS = {
    "set image web=web:2": """
 # header
 ---
 images:   # pinned
   - name: worker
     newTag: '1'

   # the front
   - newName:    web
-    newTag: '1'  # by CI
+    newTag: '2'  # by CI
     name: web
""",
    "set image web@sha256:0a": """
 images:
 - name: web
   # rolled back
-  newTag: "1"
+  digest: sha256:0a
 namespace: a
""",
    "set image b:012": """
 images:
 - {name: a, newTag: "1"}
+- name: b
+  newTag: "012"
 - {name: c, newTag: "1"}
""",
    "set image b:no": """
 images:
 - name: c
 - name: a
+- name: b
+  newTag: "no"
""",
    "set image a:2": """
-images: [{name: c, newTag: x}, {name: a, newTag: "1"}]  # both
+images: [{name: c, newTag: x}, {name: a, newTag: "2"}]  # both
""",
    "set image a=b": """
 images:
+- name: a
+  newName: b
 # after a is renamed
 - name: b
   newTag: "2"
""",
    "set replicas web=0 db=2": """
 replicas:
     -   name: web
-        count: 3 # peak
+        count: 0 # peak
+    - name: db
+      count: 2
""",
    "add resource --no-verify new.yaml": """
 resources:
   - "a.yaml"
+  - new.yaml
 #  - b.yaml

 namespace: a
""",
    "add resource --no-verify b": """
-resources: [a]
+resources: [a, b]
""",
    "add resource --no-verify f": """
 resources: [
   a, # one
-  b # two
+  b, # two
+  f
 ]
""",
    "remove resource b d": """
 {
   resources: [
     "a", # one
     # about b
-    "b", # two
     "c", # three
-    "d", # four
   ],
 }
""",
    "fix --vars": """
 apiVersion: kustomize.config.k8s.io/v1beta1
 kind: Kustomization
-commonLabels: {a: b} # for all
+labels: [{includeSelectors: true, pairs: {a: b}}] # for all
""",
    "add resource --no-verify c": """
-resources: []  # none yet
+resources:  # none yet
+- c
""",
    "add resource --no-verify d": """
 resources:
+- d
 # - a
 namespace: a
""",
    "add resource --no-verify e": """
 # only a comment
+apiVersion: kustomize.config.k8s.io/v1beta1
+kind: Kustomization
+resources:
+- e
""",
    "remove resource b c": """
 resources:
 - a

 # [WEBHOOK] Uncomment the next line.
 #- ../webhook
-- b # goes with its line

 - d
 # about c
-- c
 namespace: a
""",
    "remove resource a": """
 kind: Kustomization

 # what we deploy
-resources:
 # the first
-- a

 namespace: a
""",
    "remove patch --path b.yaml": """
 patches:
 - patch: |
     # part of the text
     kind: A
 # about b
-- path: b.yaml
 - path: c.yaml
""",
    "add label --without-selector team:shop": """
 commonAnnotations:
     a: b
 resources:
     - a
 #    - b
+labels:
+    - pairs:
+          team: shop
""",
    "set namespace yes": """
-NameSpace: a
+NameSpace: "yes"
""",
    "set namespace c": """
 namespace: a
-namespace: b
+namespace: c
""",
    "set namespace b": """
-namespace: &name a
+namespace: &name b
-namePrefix: *name
+namePrefix: a
""",
    "set nameprefix b-": """
 commonLabels: &labels
   a: b
 commonAnnotations:
   <<: *labels
+namePrefix: b-
""",
    "add annotation c:d": """
 commonLabels: &labels
   a: b
 commonAnnotations:
   <<: *labels
+  c: d
""",
    "set nameprefix ''": """
 namespace: a
-namePrefix: old-
""",
    "set namesuffix -- -b": """
 namespace: a
+nameSuffix: -b
 ---
 unread: by kustomize
""",
    "set configmap c --from-literal b=3": """
 generatorOptions: {labels: {a: b}}
 configMapGenerator:
 - name: c
   literals:
   - z=1
-  - "b=2" # two
+  - "b=3" # two
   - a=1
""",
    "add secret s --from-literal a=b --emit-string-data": """
 secretGenerator:
 - name: s
   literals:
   - z=1
+  - a=b
+  emitStringData: true
""",
    "add patch --kind A --patch '- op: remove\n  path: /a\n'": """
 patches:
   - path: a.yaml
+  - patch: |
+      - op: remove
+        path: /a
+    target:
+      kind: A
 # the end
""",
    "set image web:3": """
 {
   "images": [
-    {"name": "web", "newTag": "1"}
+    {"name": "web", "newTag": "3"}
   ]
 }
""",
    "fix": """
 apiVersion: kustomize.config.k8s.io/v1beta1
 kind: Kustomization
-bases:
+resources:
   - ../base # shared

 # for all
-commonLabels: # and selectors
-  # who pays
-  team: 'shop' # since May
+labels: # and selectors
+  - includeSelectors: true
+    pairs:
+      # who pays
+      team: 'shop' # since May

-patchesStrategicMerge:
+patches:
   # the file
-  - kustomization.yaml # itself
+  - path: kustomization.yaml # itself
   #- off.yaml
-  - |-
-    kind: A
+  - patch: |-
+      kind: A
""",
    "fix --vars=false": """
-patchesJson6902:
-  # why
-  - path: 'b.yaml' # b
 patches:
 - path: a.yaml
+# why
+- path: 'b.yaml' # b
+apiVersion: kustomize.config.k8s.io/v1beta1
+kind: Kustomization
""",
}
SAVED_AS = {
    "LF": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no last line end": lambda text: text.removesuffix("\n").encode(),
}


def side(diff, sign):
    return "".join(f"{line[1:]}\n" for line in diff.split("\n")[1:-1] if line[:1] in ("", " ", sign))


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("call", DIFFS)
def test_only_changed_lines_are_touched(call, saved_as, run, tmp_path):
    encode, path = SAVED_AS[saved_as], tmp_path / "kustomization.yaml"
    path.write_bytes(encode(side(DIFFS[call], "-")))
    done = run(f"edit {call}")
    assert done.status == 0, done.stderr
    assert path.read_bytes() == encode(side(DIFFS[call], "+"))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("call", "before", "header", "after"),
    [
        ("set nameprefix b", "namePrefix: b", "|", ""),
        ("set namespace b", "namePrefix: a", "|-", "\nnamespace: b"),
        ("add patch --path p.yaml", "namePrefix: a", "|-", "\n- path: p.yaml"),
    ],
)
def test_a_block_without_a_last_line_break_keeps_its_lines(
    call, before, header, after, newline, run, tmp_path
):
    text = "{}\npatches:\n# why\n- patch: {} # how\n    kind: Pod\n    metadata: {{name: a}}{}"
    path = tmp_path / "kustomization.yaml"
    path.write_text(text.format("namePrefix: a", "|", ""), newline=newline)
    assert run(f"edit {call}").status == 0
    assert path.read_bytes().decode() == text.format(before, header, after).replace("\n", newline)


def test_json_stays_json(run, tmp_path):
    path = tmp_path / "Kustomization"
    path.write_text(json.dumps({"resources": ["a", "b"], "commonLabels": {"x": "y"}}, indent=2))
    for call in "set image a:1", "remove resource b", "add annotation no:012", "set replicas a=2", "fix":
        assert run(f"edit {call}").status == 0
    assert json.loads(path.read_text()) == {
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "resources": ["a"],
        "images": [{"name": "a", "newTag": "1"}],
        "commonAnnotations": {"no": "012"},
        "replicas": [{"name": "a", "count": 2}],
        "labels": [{"includeSelectors": True, "pairs": {"x": "y"}}],
    }


@pytest.mark.parametrize("start", ["commonLabels: {a: b}\n", "commonLabels:\n  a: 'b'\n", "namespace: a\n"])
def test_text_stays_text(start, run, tmp_path):
    texts = [
        "012",
        "no",
        "1e3",
        "~",
        "1:30",
        "2024-01-01",
        "<<",
        "=",
        "a: b",
        "#",
        "*a",
        "it's",
        " ",
        "a\n",
        "\x85",
        "\r",
    ]
    path = tmp_path / "kustomization.yaml"
    for text in texts:
        path.write_text(start)
        key = text.replace(":", "")
        assert run(f"edit set label {shlex.join([f'a:{text}', f'{key}:v'])}").status == 0
        data = data_of(path.read_bytes())
        assert data["commonLabels"] == {"a": text, key: "v"}

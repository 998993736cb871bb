"""search-replace, list-setters and remove-local-config-resources."""

import pytest

from tests.support.packages import config_map, kptfile, run, step
from tests.support.protocol import call, resource_list

POD = """\
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    example.com/tier: web
spec:
  priority: 1 # low
  containers:
  - name: web
    image: nginx:1.27
    args:
    - web
    command: [run, web]
  - name: log
    image: "log:2"
"""


@pytest.mark.parametrize(
    ("pairs", "old", "new"),
    [
        ("by-value=log put-value=audit", "name: log", "name: audit"),
        ("by-value=1 put-value=2", "priority: 1", "priority: 2"),
        ("by-value-regex=^(.*):2$ put-value=${1}:3", '"log:2"', '"log:3"'),
        ("by-path=spec.containers[1].name put-value=x", "name: log", "name: x"),
        ("by-path=**.containers[*].name by-value=web put-value=x", "- name: web", "- name: x"),
        ("by-path=*.*[0].args[*] put-value=x", "    - web", "    - x"),
        ("by-path=metadata.labels.example.com/tier put-value=1", "tier: web", 'tier: "1"'),
        ("by-path=metadata.namespace put-value=shop", "spec:", "  namespace: shop\nspec:"),
        ("by-path=spec.priority put-comment=high", "# low", "# high"),
        ("by-value-regex=nginx:(.*) put-comment=${tag}=${1}", "1.27", "1.27 # ${tag}=1.27"),
        ("by-path=**.args put-comment=list", "args:", "args: # list"),
        ("by-path=**.command put-comment=list", "web]", "web] # list"),
        ("by-value=run put-comment=no-room", "", ""),
        ("by-file-path=*.json by-value=web put-value=x", "", ""),
        ("by-value=web", "", ""),
    ],
)
@pytest.mark.parametrize("wrap", [str, resource_list, lambda text: text.replace("\n", "\r\n")])
def test_search_replace(pairs, old, new, wrap):
    wanted = wrap(POD.replace(old, new))
    reply = call("search-replace", wrap(POD), *pairs.split())
    assert (reply.status, reply.text.partition("results:")[0]) == (0, wanted), reply.stderr


def test_a_comment_cannot_add_lines():
    reply = call("search-replace", POD, "by-value=1", "put-comment=a\nhostPID: true")
    assert reply.text == POD.replace("# low", "# a hostPID: true")


@pytest.mark.parametrize(
    ("pairs", "said"),
    [
        ("by-value=a by-value-regex=a", "not both"),
        ("by-vaule=a", 'did you mean "by-value"'),
        ("by-value-regex=(", "not a valid pattern"),
        ("by-value-regex=web put-value=${1}", "has no group"),
        ("by-path=spec.priority.a put-value=1", "spec.priority"),
    ],
)
def test_search_replace_refuses(pairs, said):
    reply = call("search-replace", POD, *pairs.split())
    assert (reply.status, said in reply.stderr) == (1, True), reply.stderr


def test_by_file_path_goes_by_the_packages_files(project):
    entry = step("search-replace", **{"by-file-path": "**/b.yaml", "by-value": "slow", "put-value": "fast"})
    folder = project({"Kptfile": kptfile(entry), "a.yaml": config_map("a"), "x/y/b.yaml": config_map("b")})
    assert run(folder, "render").stderr == "wrote x/y/b.yaml\n"


def test_list_setters_joins_the_kptfiles_values_with_the_comments(project):
    marked = POD.replace("low", "kpt-set: ${n}").replace("1.27", "1.27 # kpt-set: ${app}:${tag}")
    marked = marked.replace("args:", "args: # kpt-set: ${args}").replace('2"', '2" # kpt-set: log:${n}')
    text = kptfile({"image": "list-setters"}, step("apply-setters", tag="1.28", unused="[a, b]"))
    reply = run(project({"Kptfile": text, "pod.yaml": marked}), "render", "-v")
    assert sorted(line.partition("Name: ")[2] for line in reply.stderr.splitlines() if "Name" in line) == [
        "app, Value: nginx, Type: str, Count: 1",
        "args, Value: [web], Type: array, Count: 1",
        "n, Value: 1, Type: int, Count: 2",
        "tag, Value: 1.28, Type: str, Count: 1",
        "unused, Value: [a, b], Type: array, Count: 0",
    ]


def test_setters_reach_a_kustomization_in_the_package(project):
    files = {
        "Kptfile": kptfile(step("apply-setters", ns="prod")),
        "kustomization.yaml": "namespace: a # kpt-set: ${ns}\n",
    }
    assert run(folder := project(files), "render").status == 0
    assert (folder / "kustomization.yaml").read_text() == "namespace: prod # kpt-set: ${ns}\n"


@pytest.mark.parametrize(("mark", "left"), [('"true"', 1), ("True", 1), ('"false"', 2)])
def test_only_items_marked_true_are_removed(mark, left):
    local = config_map(f"a\n  annotations:\n    config.kubernetes.io/local-config: {mark}")
    assert len(call("remove-local-config-resources", f"{local}---\n{POD}").items) == left

"""`krm render`: the order of steps, their configs and selectors, and where items end up."""

import pytest

from tests.support.packages import config_map, contents, kptfile, run, step, writable_copy
from tests.support.peers import ROOT
from tests.support.protocol import documents

EACH = "for r in [r for r in ctx.resource_list['items'] if r['kind'] == 'ConfigMap']:\n  "
PATH = "r['metadata']['annotations']['internal.config.kubernetes.io/path']"
NEW = "ctx.resource_list['items'].append({'apiVersion': 'v1', 'kind': 'ServiceAccount', 'metadata': %s})"
SETTER = config_map("a", "mode: slow # kpt-set: ${mode}")


def trail(mark):
    return f"{EACH}r['data']['mode'] += ' {mark}'"


def mode(folder, path):
    return documents((folder / path).read_text())[0]["data"]["mode"]


def rendered(folder, *flags):
    reply = run(folder, "render", *flags)
    assert reply.status == 0, reply.stderr
    return reply


@pytest.mark.parametrize(
    ("annotations", "deep"),
    [({}, "slow deep sub root"), ({"kpt.dev/bfs-rendering": "true"}, "slow root sub deep")],
)
def test_subpackages_render_first_unless_the_root_asks_otherwise(annotations, deep, project):
    files = {f"{name}/Kptfile": kptfile(trail(name.split("/")[-1])) for name in ("sub", "sub/deep", "other")}
    files |= {f"{name}/a.yaml": config_map("a") for name in (".", "sub/deep")}
    folder = project(files | {"Kptfile": kptfile(trail("root"), annotations=annotations)})
    rendered(folder)
    assert (mode(folder, "a.yaml"), mode(folder, "sub/deep/a.yaml")) == ("slow root", deep)


@pytest.mark.parametrize(
    "image",
    [
        "apply-setters",
        "apply-setters:v0.2",
        "gcr.io/kpt-fn/apply-setters:v0.1.1",
        "ghcr.io/kptdev/krm-functions-catalog/apply-setters:latest",
        "localhost/krm/apply-setters:0.1.0",
    ],
)
def test_an_image_with_a_counterpart_needs_no_flag(image, project):
    folder = project({"Kptfile": kptfile(step(image, mode="fast")), "a.yaml": SETTER})
    assert (rendered(folder).stderr, mode(folder, "a.yaml")) == ("wrote a.yaml\n", "fast")


def test_the_image_for_all_functions_goes_by_the_kind_of_the_config(project):
    config = "apiVersion: krm/v1\nkind: ApplySetters\nmetadata: {name: s}\nsetters: {mode: fast}\n"
    entry = {"image": "localhost/krm/krm-fn:0.1.0", "configPath": "s.yaml"}
    folder = project({"Kptfile": kptfile(entry), "a.yaml": SETTER, "s.yaml": config})
    rendered(folder)
    assert mode(folder, "a.yaml") == "fast"


@pytest.mark.parametrize(
    ("entry", "status", "said"),
    [
        (step("set-namespace:v0.1", namespace="a"), 0, "Kptfile:6:6: warning[function-version]"),
        (step("set-namespace:v9.0", namespace="a"), 0, "may behave otherwise"),
        ({"image": "apply-setters:v0.1"}, 1, "fails without a config"),
        ({"image": "apply-setters:v0.2"}, 0, ""),
        ({"image": "set-labels"}, 1, '"labels" is required'),
        (step("registry.example/apply-setters", a="b"), 1, "add --enable-alpha-plugins"),
        ({"exec": "cat"}, 1, "add --enable-alpha-plugins --enable-exec"),
        ({"image": "starlark", "configPath": "b.yaml"}, 1, "holds no item"),
        ({"image": "starlark", "configPath": "../a.yaml"}, 1, "path-forbidden"),
        ({"image": "starlark", "exec": "cat"}, 1, "exactly one of image and exec"),
        ({"image": "starlark", "selector": []}, 1, 'did you mean "selectors"'),
        (step("set-labels", a=[1]), 1, "must be a string"),
    ],
)
def test_what_is_said_of_a_step(entry, status, said, project):
    reply = run(project({"Kptfile": kptfile(entry), "a.yaml": SETTER}), "render")
    assert (reply.status, said in reply.stderr) == (status, True), reply.stderr


def test_selectors_are_alternatives_and_exclude_wins(project):
    entry = step("starlark", source=trail("seen"))
    entry |= {"selectors": [{"name": "a"}, {"kind": "ConfigMap"}], "exclude": [{"name": "b"}, {}]}
    folder = project({"Kptfile": kptfile(entry), "a.yaml": config_map("a"), "b.yaml": config_map("b")})
    rendered(folder)
    assert (mode(folder, "a.yaml"), (folder / "b.yaml").read_text()) == ("slow seen", config_map("b"))


def test_a_validator_changes_nothing_and_its_failure_undoes_the_mutators(project):
    folder = project({"Kptfile": kptfile(validators=[trail("x")]), "a.yaml": SETTER})
    assert (rendered(folder).stderr, mode(folder, "a.yaml")) == ("", "slow")
    before = contents(project({"Kptfile": kptfile(trail("x"), validators=["fail('no')"])}))
    assert (run(folder, "render").status, contents(folder)) == (1, before)


def test_a_config_has_the_edits_of_earlier_steps(project):
    steps = step("apply-setters", speed="fast"), {"image": "apply-setters", "configPath": "./s.yaml"}
    setters = config_map("s", "mode: old # kpt-set: ${speed}")
    folder = project({"Kptfile": kptfile(*steps), "a.yaml": SETTER, "s.yaml": setters})
    rendered(folder)
    assert mode(folder, "a.yaml") == "fast"


@pytest.mark.parametrize("config", ["configPath: s.yaml", "configMap:\n      mode: old # kpt-set: ${speed}"])
def test_a_parents_edit_to_a_subpackages_config_counts_in_the_same_render(config, project):
    own = kptfile().replace("mutators: []", f"mutators:\n  - image: apply-setters\n    {config}")
    files = {"sub/Kptfile": own, "sub/s.yaml": config_map("s", "mode: old # kpt-set: ${speed}")}
    folder = project(files | {"Kptfile": kptfile(step("apply-setters", speed="fast")), "sub/a.yaml": SETTER})
    rendered(folder)
    assert (mode(folder, "sub/a.yaml"), rendered(folder).stderr) == ("fast", "")


def test_a_pipeline_that_never_comes_to_rest_runs_once_and_warns(project):
    steps = {"image": "apply-setters", "configPath": "s.yaml"}, trail("more")
    folder = project({"Kptfile": kptfile(*steps), "s.yaml": config_map("s")})
    assert "Kptfile:6:5: warning[render-unsettled]" in rendered(folder).stderr
    assert mode(folder, "s.yaml") == "slow more"


def test_ignored_files_are_not_read(project):
    files = {".krmignore": "docs/\n*.json\n", "docs/a.yaml": "[", "api.json": "{}", "notes.txt": "["}
    folder = project(files | {"Kptfile": kptfile(step("apply-setters", mode="fast")), "a.yaml": SETTER})
    assert rendered(folder).stderr == "wrote a.yaml\n"
    reply = run(project({"values.yaml": "replicas: 1\n"}), "render")
    assert (reply.status, "values.yaml:1:1" in reply.stderr, ".krmignore" in reply.stderr) == (1, True, True)


def test_new_moved_and_emptied_files(project):
    move = f"{EACH}if r['metadata']['name'] == 'a': {PATH} = 'moved/here.yaml'"
    files = {
        "Kptfile": kptfile(move, NEW % "{'name': 'web', 'namespace': 'shop'}"),
        "b.yaml": config_map("b"),
    }
    folder = project(files | {"a.yaml": f"# about a\n{SETTER}"})
    rendered(folder)
    after = contents(folder)
    assert list(after) == [
        "Kptfile",
        "b.yaml",
        "moved",
        "moved/here.yaml",
        "shop",
        "shop/serviceaccount_web.yaml",
    ]
    assert after["moved/here.yaml"].decode() == f"# about a\n{SETTER}"
    assert b"annotations" not in after["shop/serviceaccount_web.yaml"]


@pytest.mark.parametrize("path", ["../out.yaml", "notes.txt", ".git/a.yaml", "ignored.yaml", "link/a.yaml"])
def test_a_step_cannot_write_over_what_is_not_the_packages(path, project, tmp_path):
    files = {"Kptfile": kptfile(f"{EACH}{PATH} = '{path}'"), "a.yaml": SETTER, ".krmignore": "ignored.yaml"}
    project({f"shop/{name}": text for name, text in (files | {"ignored.yaml": "mine"}).items()})
    (tmp_path / "shop/link").symlink_to(tmp_path)
    before = (tmp_path / "shop/a.yaml").read_text(), sorted(tmp_path.iterdir())
    reply = run(tmp_path, "render", "shop")
    assert (reply.status, "path-forbidden" in reply.stderr) == (1, True), reply.stderr
    assert ((tmp_path / "shop/a.yaml").read_text(), sorted(tmp_path.iterdir())) == before


def test_a_program_runs_with_the_flags_and_keeps_comments(project):
    folder = project({"Kptfile": kptfile({"exec": "sed -e 's/slow/fast/'"}), "a.yaml": f"# top\n\n{SETTER}"})
    rendered(folder, "--enable-alpha-plugins", "--enable-exec")
    assert (folder / "a.yaml").read_text() == f"# top\n\n{SETTER}".replace("slow", "fast")


@pytest.mark.parametrize("command", ["true", "false", "echo ["])
def test_a_program_without_usable_output_deletes_nothing(command, project):
    before = contents(folder := project({"Kptfile": kptfile({"exec": command}), "a.yaml": SETTER}))
    reply = run(folder, "render", "--enable-alpha-plugins", "--enable-exec")
    assert (reply.status, contents(folder)) == (1, before)


def test_the_exec_runtime_gives_the_same_files(project):
    comment = step("search-replace", **{"by-path": "data.mode", "put-comment": "kpt-set: ${mode}"})
    folder = project(
        {"Kptfile": kptfile(comment, step("apply-setters", mode="fast")), "a.yaml": config_map("a")}
    )
    here, there = (rendered(folder, "-o", "unwrap", "--runtime", each).text for each in ("inprocess", "exec"))
    assert (there, "mode: fast # kpt-set: ${mode}" in here) == (here, True)


def test_build_prints_what_would_be_applied_and_plan_the_steps(project):
    before = contents(
        folder := project({"Kptfile": kptfile(step("apply-setters", mode="fast")), "a.yaml": SETTER})
    )
    assert documents(run(folder, "build").text) == documents(config_map("a", "mode: fast"))
    assert ["apply-setters", "#", "Kptfile:6"] in map(str.split, run(folder, "plan").text.splitlines())
    assert (run(folder, "build", "--compat").status, contents(folder)) == (1, before)


def test_build_prefers_a_kustomization_beside_the_kptfile(project):
    files = {"Kptfile": kptfile("fail('no')"), "a.yaml": SETTER, "kustomization.yaml": "resources: [a.yaml]"}
    assert documents(run(project(files), "build").text) == documents(SETTER)


def test_a_generators_hash_is_added_once_however_many_steps_follow(tmp_path):
    folder = writable_copy(ROOT / "examples/kpt-package", tmp_path / "web")
    here, there = (rendered(folder, "-o", "unwrap", "--runtime", each).text for each in ("inprocess", "exec"))
    assert documents(here) == documents(there)
    rendered(folder)
    assert rendered(folder).stderr == ""


ADD_ONCE = "if len(ctx.resource_list['items']) < 3: " + NEW % "{'name': 'web'}"


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([trail("x")], "would change a.yaml again"),
        ([f"{EACH}r['data'].pop('mode')"], "would fail in a second render"),
        ([step("set-labels", team="a"), ADD_ONCE], "would change serviceaccount_web.yaml again"),
        ([ADD_ONCE, step("set-labels", team="a")], ""),
    ],
)
def test_a_render_warns_if_a_second_one_would_not_rest(steps, said, project):
    folder = project({"Kptfile": kptfile(*steps), "a.yaml": SETTER})
    once = rendered(folder, "-o", "unwrap").items
    stderr = rendered(folder).stderr
    assert (said in stderr, "render-unsettled" in stderr) == (True, bool(said)), stderr
    assert [each for path in sorted(folder.iterdir()) for each in documents(path.read_text())] == once
    assert run(folder, "render", "--check").status == bool(said)

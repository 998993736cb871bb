"""A unit without a name is an error at its line, not a file with nothing in it."""


def test_an_application_without_a_name(project, krm):
    project({"app.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: {project: default}\n"})
    assert (
        "app.yaml:1:1: error[resource-invalid]: the Application has no metadata.name" in krm("check").stdout
    )

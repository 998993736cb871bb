"""How Bundles are found."""

from krm.gitops.discovery.declarations import literal_paths, mention_of
from krm.gitops.discovery.deployers import Deployer
from tests.gitops.toy import BUNDLE


class Toy(Deployer):
    name = "toy"
    noun = "Bundle"
    mention = mention_of(BUNDLE.group)

    def is_root(self, resource):
        return (resource.group, resource.kind) == (BUNDLE.group, BUNDLE.kind)

    def declared_paths(self, declaration):
        return literal_paths([declaration.body["spec"]["folder"]])


DEPLOYER = Toy()

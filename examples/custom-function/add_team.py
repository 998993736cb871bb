#!/usr/bin/env python3
from krm.sdk import Config, ResourceList, Selector, function, run


class AddTeam(Config):
    team: str
    """The team that owns the ConfigMaps."""


@function("add-team", AddTeam)
def add_team(items: ResourceList, config: AddTeam) -> None:
    """Label each ConfigMap with its team, and put the team before its name."""
    config_maps = items.select(Selector(kind="ConfigMap"))
    if not config_maps:
        items.warn("no-config-maps", "there is no ConfigMap to label", at=config.at)
    for resource in config_maps:
        resource.set_metadata("labels", resource.labels | {"team": config.team})
        items.rename(resource, name=f"{config.team}-{resource.name}")


if __name__ == "__main__":
    run(add_team)

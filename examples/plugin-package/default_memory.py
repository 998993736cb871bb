from krm.sdk import Config, InputError, Model, ResourceList, Selector, function, run


class Override(Model):
    container: str
    mebibytes: int


class DefaultMemory(Config):
    mebibytes: int = 128
    """What a container requests."""
    headroom: float = 1.5
    """Its limit, as a multiple of the request."""
    overrides: list[Override] = []
    """Other requests for containers with these names."""

    def check(self) -> None:
        if self.headroom < 1:
            raise InputError("headroom-too-small", "headroom must be at least 1", self.at.child("headroom"))


@function("default-memory", DefaultMemory, idempotent=True, copies=False)
def default_memory(items: ResourceList, config: DefaultMemory) -> None:
    """Give a memory request and a limit to each container that has neither."""
    overrides = {override.container: override.mebibytes for override in config.overrides}
    for workload in items.select(Selector(kind="Deployment|StatefulSet|DaemonSet")):
        for container in workload.get("spec.template.spec.containers", []):
            path = f"spec.template.spec.containers[name={container['name']}].resources"
            if workload.get(f"{path}.limits.memory"):
                continue
            if workload.get(f"{path}.requests.memory"):
                message = f"{container['name']} has a memory request and no limit"
                items.warn("memory-unlimited", message, resource=workload, field=path)
                continue
            request = overrides.get(container["name"], config.mebibytes)
            workload.set(f"{path}.requests.memory", f"{request}Mi")
            workload.set(f"{path}.limits.memory", f"{round(request * config.headroom)}Mi")


if __name__ == "__main__":
    run(default_memory)

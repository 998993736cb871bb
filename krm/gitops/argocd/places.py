"""The places in a generated Application, which no one file spells out."""

from krm.base.source import Path, Place, Position


class PlaceWithOrigins(Place):
    """A place, some of whose parts were written elsewhere: in a generator's element, or in a patch."""

    __slots__ = ("base", "origins")

    def __init__(self, base: Place, origins: dict[Path, Place]) -> None:
        """`origins` has the parts by their path from here."""
        super().__init__(base.source, base.document, base.path, base.mark)
        self.base = base
        self.origins = origins

    def child(self, *path: str | int) -> Place:
        for depth in range(len(path), 0, -1):
            if origin := self.origins.get(path[:depth]):
                return origin.child(*path[depth:])
        below = {key[len(path) :]: at for key, at in self.origins.items() if key[: len(path)] == path}
        return PlaceWithOrigins(self.base.child(*path), below) if below else self.base.child(*path)

    def position(self) -> Position | None:
        return self.base.position()

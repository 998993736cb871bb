import pytest

from tests.ci.services import Server, settings
from tests.support.loopback import serving


@pytest.fixture(scope="session")
def harmless(tmp_path_factory):
    return Server(tmp_path_factory.mktemp("ci") / "server", {"shop/settings.yaml": settings("two")})


@pytest.fixture(scope="session")
def harmful(tmp_path_factory):
    """Deletes a Namespace, and misspells a field."""
    change = {"shop/space.yaml": None, "shop/settings.yaml": settings("one", imutable=True)}
    return Server(tmp_path_factory.mktemp("ci") / "server", change)


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    with serving(tmp_path / "site") as server:
        yield server

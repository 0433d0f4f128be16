import pytest


@pytest.fixture(autouse=True, scope="session")
def cold_cache(tmp_path_factory):
    """No test reads or fills the user's cache of studies."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERMSIEVE_CACHE", str(tmp_path_factory.mktemp("studies")))
        yield

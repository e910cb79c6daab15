from contextlib import closing

import pytest


@pytest.fixture
def log(tmp_path):
    return tmp_path / "node.log"


@pytest.fixture
def peer():
    from harness import Peer

    with closing(Peer()) as peer:
        yield peer

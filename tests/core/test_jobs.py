import os
import time

import pytest

from astonish.core.jobs import open_crew


def test_workers_begin_before_results_are_asked_for(tmp_path):
    folders = [tmp_path / str(number) for number in range(5)]
    with open_crew(2) as crew:
        results = crew.run(os.mkdir, folders)
        deadline = time.monotonic() + 60
        while not folders[3].exists():
            assert time.monotonic() < deadline
            time.sleep(0.02)
        assert len(list(results)) == len(folders)
        assert all(folder.exists() for folder in folders)

        assert sorted(crew.run(abs, range(-40, 0))) == list(range(1, 41))
        with pytest.raises(ValueError, match="seven"):
            list(crew.run(int, ["seven"] * 20))

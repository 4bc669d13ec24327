import re
import sys

from conftest import CHECKOUT, command, run


def test_the_python_of_the_first_manual_runs(tmp_path):
    page = (CHECKOUT / "tests/testdata/manual-0.1.0/python.md").read_text()
    script = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    command("record", "tyckiting", "hunter", "mastermind", "--games=10", "--out", tmp_path / "data/hunter")
    assert "in 200 games" in run(sys.executable, "-c", script, cwd=tmp_path)

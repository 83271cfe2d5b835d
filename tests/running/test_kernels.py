import os
import subprocess
import sys

PROGRAM = """
import nbclient, nbformat
from helpers.machinery.running.kernels import warm_up
notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("print(6 * 7)")])
nbclient.NotebookClient(notebook, kernel_name="python3", kernel_manager_class=warm_up()).execute()
print(notebook.cells[0].outputs[0].text)
"""


def test_a_kernel_runs_with_a_long_tmpdir(tmp_path):
    (long := tmp_path / ("long" * 30)).mkdir()
    environment = os.environ | {"TMPDIR": str(long)}
    assert int(subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment)) == 42

import subprocess
import sys
import zipfile

from tests.support.commands import ROOT


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    assert (site / "spoons/py.typed").exists()
    assert (site / "spoons_verify/py.typed").exists()

    def installed(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.check_output(
            command, cwd=tmp_path, env={"PYTHONPATH": str(site)}, text=True
        )

    assert installed(
        "-c", "from spoons_verify.protocol.rulebook import SPEC; print(SPEC)"
    ).startswith(str(site))
    installed("-m", "spoons_verify", "spec", "out")
    assert subprocess.run(["diff", "-r", ROOT / "spec", tmp_path / "out"]).returncode == 0
    installed("-m", "spoons_verify", "replay", "out/vectors/stealth.jsonl", "--html", "page.html")
    assert "drawTable" in (tmp_path / "page.html").read_text("utf-8")

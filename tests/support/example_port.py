"""The TypeScript port, built from its lock file."""

import shutil
import subprocess

from tests.support.commands import ROOT, require


def built_in(folder):
    """Check the port's types and compile it in that folder. Gives the command that runs it."""
    require(shutil.which("node") and shutil.which("npm"), "Node.js and npm are not installed")
    ignored = shutil.ignore_patterns("node_modules", "dist")
    shutil.copytree(ROOT / "docs/examples/typescript", folder, ignore=ignored, dirs_exist_ok=True)
    for command in ["npm", "ci", "--no-audit", "--no-fund"], ["npm", "run", "build"]:
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return ["node", str(folder / "dist/port.js")]

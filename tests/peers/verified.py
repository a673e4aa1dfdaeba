"""What `parqodec verify` says of the files that the peers and we write."""

import json
import subprocess
from pathlib import Path
from typing import Any

from values import expect


def findings(binary: Path, path: Path) -> list[dict[str, Any]]:
    command: list[str | Path] = [binary, "verify", path, "--format", "jsonl", "--limit", "1"]
    done = subprocess.run(command, capture_output=True, check=False)
    objects = [json.loads(line) for line in done.stdout.splitlines()]
    expect(bool(objects), done.stderr.decode())
    is_valid = objects[-1]["verdict"] == "valid"
    expect(done.returncode == (0 if is_valid else 1), f"exit code {done.returncode}")
    return [found for found in objects if found["kind"] == "finding"]


def expect_errors(found: list[dict[str, Any]], rules: tuple[str, ...]) -> None:
    """Apart from warnings, there are findings of exactly these rules."""
    errors = [finding for finding in found if finding["severity"] != "warning"]
    expect({error["rule"] for error in errors} == set(rules), f"{errors} for {rules}")
